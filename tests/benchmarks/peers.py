"""The other tools. Each method is a function from a pandas frame to (seconds, arcs).

An undirected edge comes back as two arcs. Tools that are not installed are left out.
"""

import functools
import importlib.util
import math
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import razorbn
from harness import best_time

FLOP_PENALTY = 2.0
_START_AND_REPEATS = 4  # seconds that a peer may take besides its last call

_R_TIMER = """
suppressMessages(library(bnlearn))
{setup}
times <- c()
while (length(times) < 20 && sum(times) < 1) {{
  started <- Sys.time()
  value <- suppressWarnings({call})
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
}}
cat(min(times), if (is(value, "bn")) t(arcs(value)), sep = "\\n")
"""


@functools.cache
def installed(tool):
    if tool != "bnlearn":
        return importlib.util.find_spec({"FLOP": "flopsearch"}.get(tool, tool.lower())) is not None
    command = ["Rscript", "-e", "library(bnlearn)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def kind_of(frame):
    discrete = frame.dtypes == "category"
    if frame.isna().any(axis=None):
        return "incomplete"
    return "discrete" if discrete.all() else "mixed" if discrete.any() else "Gaussian"


def _read_in_r(path):
    return f'data <- read.csv("{path}", stringsAsFactors = TRUE, na.strings = "")'


def climbing_commands(frame, path):
    """By tool, a whole process that reads a CSV file and climbs."""
    in_python = (
        f"import pyagrum; l = pyagrum.BNLearner({path!r}); l.setNumberOfThreads(2); "
        "l.useGreedyHillClimbing(); l.useScoreBIC(); l.useNoPrior(); l.learnDAG()"
    )
    call = METHODS["em" if kind_of(frame) == "incomplete" else "hc"]["bnlearn"]
    return {
        "pyAgrum, climbing": (sys.executable, "-c", in_python)
        if kind_of(frame) == "discrete"
        else ("false",),
        "bnlearn, climbing": (
            "Rscript",
            "-e",
            f"library(bnlearn); {_read_in_r(path)}; g <- {call}",
        ),
    }


def bnlearn(call, frame, *, setup="", files=()):
    """Time an R call on `data`. `setup` is not timed, and can read `files`, given by name."""
    factors = ", ".join(str(at + 1) for at in np.flatnonzero(frame.dtypes == "category"))
    reading = (
        f"{_read_in_r('table.csv')}\nfor (at in c({factors})) data[[at]] <- factor(data[[at]])"
    )
    script = _R_TIMER.format(setup=f"{reading}\n{setup}", call=call)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "table.csv"), index=False)
        for name, text in {"run.R": script, **dict(files)}.items():
            Path(folder, name).write_text(text)
        seconds, *ends = subprocess.check_output(
            ["Rscript", "run.R"], cwd=folder, text=True, stderr=subprocess.DEVNULL
        ).split()
    return float(seconds), list(zip(ends[::2], ends[1::2], strict=True))


def pyagrum(method, frame):
    import pyagrum as gum

    def learn():
        learner = gum.BNLearner(frame)
        learner.setNumberOfThreads(2)
        getattr(learner, method)()
        if method == "usePC":
            learner.useG2Test()
            graph = learner.learnPDAG()
            pairs = [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]
        else:
            learner.useScoreBIC()
            learner.useNoPrior()
            pairs = learner.learnDAG().arcs()
        return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in pairs]

    return best_time(learn)


def andrey(method, frame):
    import andrey as module

    discrete = np.flatnonzero(frame.dtypes == "category").tolist()
    numbers = frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    array = np.ascontiguousarray(numbers.to_numpy(float))
    score, test = {
        "discrete": ("local_score_BIC_categorical", "gsq"),
        "Gaussian": ("local_score_BIC_from_cov", "fisherz"),
        "mixed": ("local_score_degen_gauss", "degen_gauss"),
    }[kind_of(frame)]
    options = {"indep_test": test} if method == "pc" else {"score_func": score}
    if kind_of(frame) == "mixed":
        options["categorical"] = discrete
    seconds, found = best_time(lambda: getattr(module, method)(array, **options))
    edges = found.structure.oriented_edges()
    pairs = [(a, b) for a, b, _ in edges] + [(b, a) for a, b, kind in edges if kind != "directed"]
    return seconds, [(frame.columns[a], frame.columns[b]) for a, b in pairs]


def flop(restarts, frame):
    import flopsearch

    array = np.ascontiguousarray(frame.to_numpy())
    seconds, matrix = best_time(lambda: flopsearch.flop(array, FLOP_PENALTY, restarts=restarts))
    pairs = np.argwhere((matrix > 0) | (matrix.T == 2))
    return seconds, [(frame.columns[a], frame.columns[b]) for a, b in pairs]


_TOOLS = {"pyAgrum": pyagrum, "FLOP": flop, "andrey": andrey, "bnlearn": bnlearn}
_TAKES = {
    "pyAgrum": {"discrete"},
    "FLOP": {"Gaussian"},
    "andrey": {"discrete", "Gaussian", "mixed"},
    "bnlearn": {"discrete", "Gaussian", "mixed", "incomplete"},
}
METHODS = {
    "hc": {"pyAgrum": "useGreedyHillClimbing", "andrey": "hc", "bnlearn": "hc(data)"},
    "tabu": {"pyAgrum": "useLocalSearchWithTabuList", "andrey": "tabu", "bnlearn": "tabu(data)"},
    "restarts": {"bnlearn": "hc(data, restart = 20, perturb = 10)"},
    "pc": {"pyAgrum": "usePC", "andrey": "pc", "bnlearn": "pc.stable(data)"},
    "mmpc": {"bnlearn": "mmpc(data, undirected = FALSE)"},
    "mmhc": {"bnlearn": "mmhc(data)"},
    "ges": {"andrey": "ges"},
    "orders": {"FLOP": 20, "andrey": "boss"},
    "exact": {"andrey": "exact_search"},
    "chow-liu": {"bnlearn": "chow.liu(data)"},
    "em": {"bnlearn": "structural.em(data)"},
}


def rivals(method, kind="discrete"):
    """Return, by tool, those that have this method for this kind of data."""
    return {
        tool: functools.partial(_TOOLS[tool], argument)
        for tool, argument in METHODS[method].items()
        if kind in _TAKES[tool] and installed(tool)
    }


def within(seconds, peer, frame):
    """Run a peer in a process of its own. One that does not end in time takes forever."""
    with multiprocessing.get_context("fork").Pool(1, os.setpgrp) as pool:
        group = pool.apply(os.getpid)
        handing_over = frame.size / 1e6
        try:
            return pool.apply_async(peer, (frame,)).get(seconds + _START_AND_REPEATS + handing_over)
        except multiprocessing.TimeoutError:
            os.killpg(group, signal.SIGKILL)
            return math.inf, None


def as_graph(names, arcs):
    """Return a DAG if the arcs make one, and otherwise a partly directed graph."""
    edges = set(arcs) & {arc[::-1] for arc in arcs}
    try:
        return razorbn.DAG(names, arcs)
    except razorbn.RazorbnError:
        return razorbn.CPDAG(names, set(arcs) - edges, edges)

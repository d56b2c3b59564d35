"""The other tools, each as a function from a frame to (seconds, arcs). Absent ones are left out."""

import functools
import importlib.util
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import best_time

_R_SCRIPT = """
suppressMessages(library(bnlearn))
data <- read.csv(commandArgs(TRUE)[1], colClasses = "factor", na.strings = "")
times <- c()
while (length(times) < 3 && sum(times) < 5) {{
  started <- Sys.time()
  graph <- suppressWarnings({call})
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
}}
cat(min(times), t(arcs(graph)), sep = "\\n")
"""


@functools.cache
def has_bnlearn():
    command = ["Rscript", "-e", "library(bnlearn)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def has_module(name):
    return importlib.util.find_spec(name) is not None


def bnlearn(call, frame):
    """Time an R call on `data`. An undirected edge comes back as two arcs."""
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "table.csv"), Path(folder, "run.R")
        frame.to_csv(table, index=False)
        script.write_text(_R_SCRIPT.format(call=call))
        seconds, *ends = subprocess.check_output(["Rscript", script, table], text=True).split()
    return float(seconds), list(zip(ends[::2], ends[1::2], strict=True))


def pyagrum(method, frame):
    import pyagrum as gum

    def learn():
        learner = gum.BNLearner(frame)
        learner.setNumberOfThreads(2)
        getattr(learner, method)()
        learner.useScoreBIC()
        learner.useNoPrior()
        return [
            (learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()
        ]

    return best_time(learn)


def local_searches(recipe):
    """Return the installed peers of `hc` or `tabu`, by name."""
    peers = {}
    if has_bnlearn():
        peers["bnlearn"] = functools.partial(bnlearn, f'{recipe}(data, score = "bic")')
    if has_module("pyagrum"):
        method = {"hc": "useGreedyHillClimbing", "tabu": "useLocalSearchWithTabuList"}[recipe]
        peers["pyAgrum"] = functools.partial(pyagrum, method)
    return peers

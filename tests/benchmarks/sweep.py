"""Time every recipe, task and command on tables of seven shapes, beside the fastest peer."""

import argparse
import functools
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
import razorbn
from harness import COMMAND, best_time, new_seed, show_header, show_row, warm_time, whole_process
from razorbn_plugins.tests.single import run_test
from shapes import SHAPES, drawn

# Each recipe's method among the peers, or else the nearest.
METHODS = {
    "hc": "hc",
    "tabu": "tabu",
    "ges": "ges",
    "cpdag-search": "ges",
    "pc": "pc",
    "razor": "pc",
    "razor-1.1": "pc",
    "mmpc": "mmpc",
    "mmhc": "mmhc",
    "chow-liu": "chow-liu",
    "auto": "orders",
    "order-search": "orders",
    "annealing": "restarts",
    "genetic": "restarts",
    "exact": "exact",
    "branch-and-bound": "exact",
    "hybrid": None,
    "hybrid-g2": None,
    "hybrid-permutation": None,
}
SURVEY = Path(__file__).parents[2] / "examples" / "survey.csv"
TAKE_BLANKS = ("pc", "mmpc", "chow-liu")  # the peers' other searches need EM


def limited(recipe, options):
    """`auto` would use up any time limit, and ends by itself."""
    return {} if recipe == "auto" else {"time_limit": options.limit}


def fastest_peer(method, frame, limit):
    """Return the seconds and arcs of the quickest tool; infinity if none ends in time."""
    kind, best = peers.kind_of(frame), (math.nan, None)
    method = "em" if method and kind == "incomplete" and method not in TAKE_BLANKS else method
    if method is None or (method == "exact" and frame.shape[1] > 20):  # 2^n subsets
        return best
    for peer in peers.rivals(method, kind).values():
        try:
            found = peers.within(min(limit, best[0]), peer, frame)
        except (subprocess.CalledProcessError, TypeError):  # it refuses this kind of table
            continue
        best = best if best[0] <= found[0] else found
    return best


def beside(ours, theirs, limit):
    """Give milliseconds, and how many times as long the peer takes."""
    text = f"{1000 * ours:,.{int(ours < 0.01)}f}"
    if math.isnan(theirs):
        return text
    ratio = (limit if theirs == math.inf else theirs) / ours
    return f"{text} ({'>' * (theirs == math.inf)}{ratio:,.{int(ratio < 10)}f})"


def recipes(tables, options):
    @functools.cache
    def peer(method, shape):
        return fastest_peer(method, tables[shape][0], options.limit)

    def cells(recipe, shape):
        frame, truth = tables[shape]
        learn = functools.partial(razorbn.learn, frame, recipe, **limited(recipe, options))
        try:
            seconds, result = warm_time(learn)
        except razorbn.RazorbnError:  # it takes no numbers
            return "", ""
        theirs, arcs = peer(METHODS[recipe], shape)
        graphs = [result, *([] if arcs is None else [peers.as_graph(frame.columns, arcs)])]
        distances = " / ".join(str(razorbn.compare(truth, graph).distance) for graph in graphs)
        if result.stats["cut_short"]:
            return "limit", distances
        return beside(seconds, theirs, options.limit), distances

    found = {recipe: [cells(recipe, shape) for shape in tables] for recipe in options.recipes}
    for part, title in enumerate(("ms (peer's over ours)", "Distance, ours / peer's")):
        show_header(title, *tables)
        for recipe, row in found.items():
            show_row(f"`{recipe}`", *(cell[part] for cell in row))


def task_list(frame, truth):
    """By name: the call in razorbn, and the same in bnlearn."""
    network, (x, y, z) = razorbn.fit(truth, frame), frame.columns[:3]
    fitting = ', method = "hard-em"' if peers.kind_of(frame) == "incomplete" else ""
    return {
        "fit": (lambda: razorbn.fit(truth, frame), f"bn.fit(graph, data{fitting})"),
        "sample": (lambda: network.sample(len(frame)).to_pandas(), "rbn(fitted, nrow(data))"),
        "predict": (
            lambda: network.predict(frame, x),
            f'predict(fitted, "{x}", data, method = "bayes-lw")',
        ),
        "score": (lambda: razorbn.score(truth, frame, "bic"), "score(graph, data)"),
        "log_likelihood": (lambda: network.log_likelihood(frame), "logLik(fitted, data)"),
        "test": (
            lambda: run_test(razorbn.read_table(frame[[x, y, z]]), x, y, [z], "auto"),
            f'ci.test("{x}", "{y}", "{z}", data = data)',
        ),
        "cross_validate": (lambda: razorbn.cross_validate("hc", frame), 'bn.cv(data, "hc")'),
        "bootstrap": (
            lambda: razorbn.learn(frame, "hc", bootstrap=10),
            'boot.strength(data, R = 10, algorithm = "hc")',
        ),
    }


def tasks(tables, options):
    rows = {}
    for frame, truth in tables.values():
        model = "".join(
            f"[{v}|{':'.join(truth.parents(v))}]".replace("|]", "]") for v in truth.variables
        )
        setup = 'graph <- model2network(readLines("model"))\nfitted <- bn.fit(graph, data)'
        for name, (ours, call) in task_list(frame, truth).items():
            peer = functools.partial(
                peers.bnlearn, call, setup=setup, files={"model": model + "\n"}
            )
            try:
                theirs = peers.within(options.limit, peer, frame)[0]
            except (subprocess.CalledProcessError, FileNotFoundError):
                theirs = math.nan
            rows.setdefault(name, []).append(beside(warm_time(ours)[0], theirs, options.limit))
    show_header("ms (bnlearn's over ours)", *tables)
    for name, row in rows.items():
        show_row(f"`{name}`", *row)


def command_lines(frame, options):
    """By label, what follows `razorbn`. The first saves the result that others read."""
    x, y, z = frame.columns[:3]
    lines = {"learn --recipe hc -o r.json": "learn t.csv --recipe hc -o r.json"}
    for recipe in options.recipes:
        limit = f" --time-limit {options.limit}" * bool(limited(recipe, options))
        lines[f"learn --recipe {recipe}"] = f"learn t.csv --recipe {recipe}{limit}"
    others = [
        "assess r.json t.csv",
        "compare r.json r.json",
        "convert r.json r.bif",
        "convert r.json r.html",
        "cross-validate hc t.csv",
        f"explain r.json {x} {y}",
        "fit r.json t.csv -o n.json",
        "plot progress r.json -o p.png",
        f"predict r.json t.csv {x} -o p.csv",
        f"query r.json {x}",
        f"sample r.json -n {len(frame)} -o s.csv",
        "score r.json t.csv",
        f"show r.json {x}",
        f"test t.csv {x} {y} --given {z}",
    ]
    return lines | {line.split()[0] + " to HTML" * line.endswith("html"): line for line in others}


def seconds_of(folder, limit, *command):
    """Time a process, twice if it is short. It may refuse the table, or be stopped."""
    try:
        first = whole_process("timeout", str(limit), *command, folder=folder)[0]
        return min(first, whole_process(*command, folder=folder)[0]) if first < 3 else first
    except subprocess.CalledProcessError as error:
        return f"over {limit:g}" if error.returncode == 124 else ""


def commands(tables, options):
    rows = {}
    for frame, _ in tables.values():
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(Path(folder, "t.csv"), index=False)
            processes = {
                f"`{label}`": (*COMMAND, *line.split())
                for label, line in command_lines(frame, options).items()
            }
            processes["`import numba`"] = (sys.executable, "-c", "import numba")
            for label, command in (processes | peers.climbing_commands(frame, "t.csv")).items():
                limit = options.limit * (12 if label in processes else 3)
                rows.setdefault(label, []).append(seconds_of(folder, limit, *command))
    show_header("Seconds, whole process", *tables)
    for label, row in rows.items():
        show_row(label, *row)


def threads(tables, options):
    show_header("One thread's time over two's", *tables)
    runs = {f"`{recipe}`": {"recipe": recipe} for recipe in options.recipes}
    for label, own in (runs | {"`hc`, 20 resamples": {"recipe": "hc", "bootstrap": 20}}).items():
        row = []
        for frame, _ in tables.values():
            times = [
                best_time(functools.partial(razorbn.learn, frame, threads=n, **own), enough=0.5)[0]
                for n in (1, 2, 1, 2)
            ]
            one, two = min(times[::2]), min(times[1::2])
            row.append(f"{one / two:.2f} ({one:.2g} s)")
        show_row(label, *row)


def first_use(tables, options):
    """The command with an empty cache, less the same again.

    The survey is the worst case, since it has categories, numbers and blanks.
    """
    tables = tables | {"survey": (razorbn.read_table(SURVEY).to_pandas(), None)}
    show_header("Seconds of compiling", *tables)
    for recipe in options.recipes:
        row = []
        for frame, _ in tables.values():
            with tempfile.TemporaryDirectory() as folder:
                frame.to_csv(Path(folder, "t.csv"), index=False)
                limit = ["--time-limit", str(options.limit)] * bool(limited(recipe, options))
                learn = (*COMMAND, "learn", "t.csv", "--recipe", recipe, *limit)
                first, second = (
                    whole_process(*learn, folder=folder, NUMBA_CACHE_DIR=folder)[0] for _ in "12"
                )
                row.append(first - second)
        show_row(f"`{recipe}`", *row)


def main():
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (recipes, tasks, commands, threads, first_use)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--times", type=int, default=1, help="the usual size, so many times")
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--recipes", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--limit", type=float, default=5, help="seconds for one call")
    parser.add_argument("--seed", type=int, default=new_seed())
    options = parser.parse_args()
    print(f"seed {options.seed}")
    tables = {shape: drawn(shape, options.times, options.seed) for shape in options.shapes}
    parts[options.part](tables, options)


if __name__ == "__main__":
    main()

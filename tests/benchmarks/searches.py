"""`auto`, order search, GES and the other searches, beside the installed peers.

python tests/benchmarks/searches.py PART [--seed N] [--samples N] [--cases NAME ...]
"""

import argparse
import csv
import functools
import itertools
import resource
import statistics
import time

import numpy as np
import pandas as pd

import peers
import razorbn
from harness import (
    DATA,
    STANDARD_CASES,
    best_time,
    fresh_sample,
    new_seed,
    show_header,
    show_row,
)

HELD_ASIDE = ("asia", "sachs", "water", "hailfinder", "link", "random")
REAL_TABLES = ("nltcs", "plants", "audio", "jester", "bbc")
RECIPES = ("chow-liu", "hc", "tabu", "ges", "cpdag-search", "annealing", "genetic", "order-search")


def by_peer(method, tool, frame):
    seconds, arcs = peers.rivals(method)[tool](frame)
    return seconds, peers.as_graph(frame.columns, arcs)


PEERS = {
    "andrey GES": functools.partial(by_peer, "ges", "andrey"),
    "andrey PC": functools.partial(by_peer, "pc", "andrey"),
    "bnlearn tabu": functools.partial(by_peer, "tabu", "bnlearn"),
    "bnlearn MMHC": functools.partial(by_peer, "mmhc", "bnlearn"),
}
andrey_ges = PEERS["andrey GES"]


def learn_timed(frame, recipe, **options):
    razorbn.learn(frame.iloc[:50, :8], recipe, **options)  # loads the compiled code
    return best_time(lambda: razorbn.learn(frame, recipe, **options), enough=1)


def distance(truth, graph):
    return razorbn.compare(truth, graph).distance


def bic(graph, frame):
    return razorbn.score(
        graph.to_dag() if isinstance(graph, razorbn.CPDAG) else graph, frame, "bic"
    )


def samples(options, name, rows):
    for seed in range(options.seed, options.seed + options.samples):
        source = name
        if name == "random":
            source = razorbn.random_network(60, 90, states=(2, 6), max_parents=3, seed=seed)
        yield fresh_sample(source, rows, seed)


def accuracy(options):
    """Mean distances, and order search's least lead in BIC. Only GES is run on pigs."""
    for size in (None, 500):
        show_header("Network, rows", "`auto`", *PEERS, "`order-search` over the best peer")
        totals = np.zeros(1 + len(PEERS))
        for name in options.cases or STANDARD_CASES:
            rows, found, leads = size or STANDARD_CASES[name], [], []
            for frame, truth in samples(options, name, rows):
                runs = {"andrey GES": andrey_ges} if name == "pigs" else PEERS
                graphs = {peer: run(frame)[1] for peer, run in runs.items()}
                found.append([distance(truth, g) for g in (razorbn.learn(frame), *graphs.values())])
                best = max(bic(graph, frame) for peer, graph in graphs.items() if "PC" not in peer)
                leads.append(round(razorbn.learn(frame, "order-search").score - best, 1))
            means = np.mean(found, axis=0)
            totals[: len(means)] += means
            show_row(f"{name}, {rows:,}", *means, *[""] * (len(totals) - len(means)), min(leads))
        show_row("total", *totals, "")
        print(f"\n`auto` over the best peer: {totals[0] / totals[1:].min():.2f}")


def speed(options):
    """Milliseconds beside andrey's GES."""
    show_header("Network, rows", "andrey GES", "`ges`", "Ratio", "BIC lead", "`auto`", "Allowed")
    for size, name in itertools.product((None, 500), options.cases or STANDARD_CASES):
        frame, _ = fresh_sample(name, size or STANDARD_CASES[name], options.seed)
        theirs, graph = andrey_ges(frame)
        ours, result = learn_timed(frame, "ges")
        show_row(
            f"{name}, {len(frame):,}",
            1000 * theirs,
            1000 * ours,
            theirs / ours,
            round(result.score - bic(graph, frame), 1),
            1000 * learn_timed(frame, "auto")[0],
            1000 * max(0.3, theirs / 2),
        )


def optima(options):
    """Order search on the tables whose optimum is proven, under new names."""
    rng, reached, times = np.random.default_rng(options.seed), [], []
    with (DATA / "optima" / "optima.csv").open() as file:
        for row in csv.DictReader(file):
            frame = pd.read_csv(DATA / "optima" / row["file"]).astype("category")
            frame.columns = [f"v{number:03}" for number in rng.permutation(frame.shape[1])]
            limit = int(row["max_parents"])
            _, result = learn_timed(frame, "order-search", score=row["score"], max_parents=limit)
            step = result.stats["steps"][-1]
            reached.append(result.score > float(row["optimum"]) - 1e-5)
            found_after = step["trace"][-1][0] - step["trace"][0][0]
            scoring = step["listing_seconds"]
            times.append((scoring, step["seconds"] - scoring, found_after))
    print(f"{sum(reached)} of {len(reached)} optima reached")
    show_header("Seconds", "Scoring", "Whole search", "From first descent to best graph")
    for summary in (statistics.median, max):
        show_row(summary.__name__, *map(summary, zip(*times, strict=True)))


def scale(options):
    """One large network at 5,000 rows. Memory is the peak of the process, so run one at a time."""
    show_header("Network", "Seconds", "Peak GB", "Distance", "True arcs", "Rounds")
    for name in options.cases or ["munin"]:
        source = name
        if name.isdigit():
            size = int(name)
            source = razorbn.random_network(size, size * 3 // 2, states=(2, 4), seed=options.seed)
        frame, truth = fresh_sample(source, 5_000, options.seed)
        razorbn.learn(frame.iloc[:50, :8])
        started, result = time.perf_counter(), razorbn.learn(frame)
        seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF)
        facts = distance(truth, result), len(truth.arcs), result.stats["steps"][0]["rounds"]
        show_row(name, seconds, usage.ru_maxrss / 2**20, *facts)


def real(options):
    """Log-likelihood per row of a fifth that is held out. Both graphs are fitted by razorbn."""
    show_header("Table", "`auto`", "bnlearn tabu", "`auto`, s", "bnlearn, s")
    for name in options.cases or REAL_TABLES:
        frame = pd.read_csv(DATA / "tables" / f"{name}.csv.gz")
        frame = frame.loc[:, frame.nunique() > 1].astype("category")
        order = np.random.default_rng(options.seed).permutation(len(frame))
        held_out, rest = (frame.iloc[rows] for rows in np.split(order, [len(frame) // 5]))
        seconds, graphs = zip(learn_timed(rest, "auto"), PEERS["bnlearn tabu"](rest), strict=True)
        fits = (razorbn.fit(graph, rest).log_likelihood(held_out) for graph in graphs)
        show_row(name, *(f"{fit / len(held_out):.3f}" for fit in fits), *seconds)


def scores(options):
    """Mean distance of `auto` with other scores, on networks that played no part in its tuning."""
    with_prior = [{"use": "sparse", "score": name} for name in ("qnml", "bdeu", "bds")]
    rivals = ["adaptive", "bic", "bdeu", *with_prior]
    titles = (f"`{s}`" if isinstance(s, str) else f"sparse `{s['score']}`" for s in rivals)
    show_header("Network, rows", *titles)
    for name, rows in itertools.product(options.cases or HELD_ASIDE, (500, 5_000)):
        found = [
            [distance(truth, razorbn.learn(frame, score=score)) for score in rivals]
            for frame, truth in samples(options, name, rows)
        ]
        show_row(f"{name}, {rows:,}", *np.mean(found, axis=0))


def recipes(options):
    """Each search under BIC: milliseconds, then the gap to the best score that any found."""
    cases = options.cases or [name for name in STANDARD_CASES if name != "pigs"]
    show_header("Recipe", *cases, "Total distance")
    drawn = [fresh_sample(name, STANDARD_CASES[name], options.seed) for name in cases]
    runs = [[learn_timed(frame, recipe, score="bic") for frame, _ in drawn] for recipe in RECIPES]
    best = np.max([[result.score for _, result in row] for row in runs], axis=0)
    for recipe, row in zip(RECIPES, runs, strict=True):
        pairs = zip(row, best, strict=True)
        cells = [f"{1000 * s:,.1f} ({top - result.score:,.0f})" for (s, result), top in pairs]
        total = sum(distance(truth, run[1]) for (_, truth), run in zip(drawn, row, strict=True))
        show_row(f"`{recipe}`", *cells, total)


def noise(options):
    """How many of 100 tables of independent columns get any arc."""
    rng = np.random.default_rng(options.seed)
    show_header("Columns", "Rows", "States", "`auto`", "`hc`")
    for shape in ((5, 200, 2), (30, 100, 2), (30, 5_000, 2), (100, 1_000, 2), (20, 200, 6)):
        columns, rows, states = shape
        tables = [rng.integers(states, size=(rows, columns)) for _ in range(100)]
        counts = (sum(bool(razorbn.learn(t, r).dag.arcs) for t in tables) for r in ("auto", "hc"))
        show_row(*shape, *counts)


def main():
    parts = (accuracy, speed, optima, scale, real, scores, recipes, noise)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[part.__name__ for part in parts])
    parser.add_argument("--cases", nargs="+")
    parser.add_argument("--samples", type=int, default=1)
    parser.add_argument("--seed", type=int, default=new_seed())
    options = parser.parse_args()
    print(f"seed {options.seed}")
    next(part for part in parts if part.__name__ == options.part)(options)


if __name__ == "__main__":
    main()

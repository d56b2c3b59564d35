"""Time `pc` and `mmhc` beside the installed peers, on fresh samples of the standard cases."""

import argparse
import functools
import math
import multiprocessing
import os
import signal

import attrs
import numpy as np

import peers
import razorbn
from harness import (
    STANDARD_CASES,
    best_time,
    fresh_sample,
    geometric_mean,
    new_seed,
    show_header,
    show_row,
)
from razorbn_plugins.tests.chi_square import log_tails
from razorbn_plugins.tests.expectation import expected_counts

NO_LIMITS = {"pc": {"pc.budget": 10**9}, "mmhc": {"mmpc.budget": 10**9, "mmpc.max_rank": 24}}
START_AND_REPEATS = 7  # seconds that a peer may take besides its last call


@attrs.frozen
class NumpyG2(razorbn.CountTest):
    def local(self, batch):
        expected, freedom = expected_counts(batch)
        ratios = np.divide(batch.counts, expected, np.ones_like(expected), where=batch.counts > 0)
        statistic = 2 * batch.per_table(batch.counts * np.log(ratios))
        return razorbn.Outcome(log_tails(statistic, freedom), statistic, freedom)


def pyagrum_pc(frame):
    import pyagrum as gum

    def learn():
        learner = gum.BNLearner(frame)
        learner.setNumberOfThreads(2)
        learner.usePC()
        learner.useG2Test()
        graph = learner.learnPDAG()
        pairs = [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]
        return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in pairs]

    return best_time(learn, enough=1)


def andrey_pc(frame):
    import andrey

    codes = frame.apply(lambda column: column.cat.codes).to_numpy(float)
    seconds, found = best_time(lambda: andrey.pc(codes, indep_test="gsq"), enough=1)
    edges = found.structure.oriented_edges()
    pairs = [(a, b) for a, b, _ in edges] + [(b, a) for a, b, kind in edges if kind != "directed"]
    return seconds, [(frame.columns[a], frame.columns[b]) for a, b in pairs]


def installed_peers(recipe):
    found = {}
    if peers.has_bnlearn():
        call = {"pc": "pc.stable(data)", "mmhc": "mmhc(data)"}[recipe]
        found["bnlearn"] = functools.partial(peers.bnlearn, call)
    if recipe == "pc" and peers.has_module("pyagrum"):
        found["pyAgrum"] = pyagrum_pc
    if recipe == "pc" and peers.has_module("andrey"):
        found["andrey"] = andrey_pc
    return found


def within(seconds, peer, frame):
    """Run a peer in a process of its own. One that does not end in time takes forever."""
    with multiprocessing.get_context("fork").Pool(1, os.setpgrp) as pool:
        group = pool.apply(os.getpid)
        try:
            return pool.apply_async(peer, (frame,)).get(seconds + START_AND_REPEATS)
        except multiprocessing.TimeoutError:
            os.killpg(group, signal.SIGKILL)
            return math.inf, None


def errors(truth, graph):
    """Count wrong edges of the skeleton, and the distance between CPDAGs."""
    found = razorbn.compare(truth, graph)
    return np.array([len(found.missing) + len(found.extra), found.distance])


def as_graph(recipe, names, arcs):
    edges = {arc for arc in arcs if arc[::-1] in set(arcs)}
    return (
        razorbn.CPDAG(names, set(arcs) - edges, edges)
        if recipe == "pc"
        else razorbn.DAG(names, arcs)
    )


def measure(recipe, name, seed, rivals, limit):
    """Print one case's row. Return its speed-up, and the errors of each tool that finished."""
    frame, truth = fresh_sample(name, STANDARD_CASES[name], seed)

    def timed(table, **options):
        razorbn.learn(table.iloc[:500, :20], recipe, **options)  # loads the compiled code
        return best_time(lambda: razorbn.learn(table, recipe, **options), enough=2)

    seconds, result = timed(frame)
    runs = {peer: within(limit, run, frame) for peer, run in rivals.items()}
    fastest = min([limit, *(run[0] for run in runs.values())])
    wrong = {"razorbn": errors(truth, result)} | {
        peer: errors(truth, as_graph(recipe, frame.columns, arcs))
        for peer, (_, arcs) in runs.items()
        if arcs
    }
    show_row(
        f"{name}, {len(frame):,}",
        1000 * seconds,
        *(1000 * time if arcs else f"over {limit} s" for time, arcs in runs.values()),
        fastest / seconds,
        fastest / timed(frame.astype(str))[0],
        fastest / timed(frame, test=NumpyG2())[0],
        fastest / timed(frame, settings=NO_LIMITS[recipe])[0] if name != "pigs" else "not run",
        " / ".join(
            "{} ({})".format(*wrong[tool]) if tool in wrong else "-" for tool in ("razorbn", *runs)
        ),
    )
    return fastest / seconds, wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=STANDARD_CASES, default=list(STANDARD_CASES))
    parser.add_argument("--recipes", nargs="+", choices=["pc", "mmhc"], default=["pc", "mmhc"])
    parser.add_argument("--limit", type=int, default=60, help="seconds for a peer on one case")
    parser.add_argument("--seed", type=int, default=new_seed())
    options = parser.parse_args()
    print(f"seed {options.seed}")
    for recipe in options.recipes:
        rivals = installed_peers(recipe)
        times = [f"{tool} ms" for tool in ("razorbn", *rivals)]
        speed_ups = ["Speed-up", "From text columns", "With a NumPy test", "Without limits"]
        show_header(recipe, *times, *speed_ups, "Wrong edges (distance)")
        runs = {
            name: measure(recipe, name, options.seed, rivals, options.limit)
            for name in options.cases
        }
        large = [ratio for name, (ratio, _) in runs.items() if STANDARD_CASES[name] >= 5000]
        if rivals and large:
            print(f"\ngeometric mean from 5,000 rows up: {geometric_mean(large):.1f}")
        for peer in rivals:
            both = [wrong for _, wrong in runs.values() if peer in wrong]
            totals = [sum(wrong[tool] for wrong in both) for tool in ("razorbn", peer)]
            print(
                f"wrong edges and distance where {peer} finished: {totals[0]} against {totals[1]}"
            )


if __name__ == "__main__":
    main()

"""Time `pc` and `mmhc` beside the installed peers, on fresh samples of the standard cases."""

import argparse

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


@attrs.frozen
class NumpyG2(razorbn.CountTest):
    def local(self, batch):
        expected, freedom = expected_counts(batch)
        ratios = np.divide(batch.counts, expected, np.ones_like(expected), where=batch.counts > 0)
        statistic = 2 * batch.per_table(batch.counts * np.log(ratios))
        return razorbn.Outcome(log_tails(statistic, freedom), statistic, freedom)


def errors(truth, graph):
    """Count wrong edges of the skeleton, and the distance between CPDAGs."""
    found = razorbn.compare(truth, graph)
    return np.array([len(found.missing) + len(found.extra), found.distance])


def measure(recipe, name, seed, rivals, limit):
    """Print one case's row. Return its speed-up, and the errors of each tool that finished."""
    frame, truth = fresh_sample(name, STANDARD_CASES[name], seed)

    def timed(table, **options):
        razorbn.learn(table.iloc[:500, :20], recipe, **options)  # loads the compiled code
        return best_time(lambda: razorbn.learn(table, recipe, **options), enough=2)

    seconds, result = timed(frame)
    runs = {peer: peers.within(limit, run, frame) for peer, run in rivals.items()}
    fastest = min([limit, *(run[0] for run in runs.values())])
    wrong = {"razorbn": errors(truth, result)} | {
        peer: errors(truth, peers.as_graph(frame.columns, arcs))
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
        rivals = peers.rivals(recipe)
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

"""Time `hc` and `tabu` beside the installed peers, on fresh samples of the standard cases."""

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


@attrs.frozen
class NumpyBIC(razorbn.CountScore):
    def local(self, batch):
        return batch.log_likelihood() - batch.parameters * np.log(batch.table.sample_size) / 2


def measure(recipe, name, seed):
    """Print one case's row. Return its speed-up and its lead in score over each peer."""
    frame, truth = fresh_sample(name, STANDARD_CASES[name], seed)
    text = frame.astype(str)

    def timed(table, score):
        razorbn.learn(table.head(50), recipe, score=score)  # loads the compiled code
        return best_time(lambda: razorbn.learn(table, recipe, score=score))

    seconds, result = timed(frame, "bic")
    rivals = {peer: run(frame) for peer, run in peers.rivals(recipe).items()}
    fastest = min((rival[0] for rival in rivals.values()), default=np.nan)
    graphs = {peer: peers.as_graph(frame.columns, arcs) for peer, (_, arcs) in rivals.items()}
    leads = {peer: result.score - razorbn.score(dag, frame, "bic") for peer, dag in graphs.items()}
    show_row(
        f"{name}, {len(frame):,}",
        1000 * seconds,
        *(1000 * rival[0] for rival in rivals.values()),
        fastest / seconds,
        fastest / timed(text, "bic")[0],
        fastest / timed(frame, NumpyBIC())[0],
        " / ".join(f"{lead:+.0f}" for lead in leads.values()),
        " / ".join(str(razorbn.compare(truth, dag).distance) for dag in (result, *graphs.values())),
    )
    return fastest / seconds, leads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=STANDARD_CASES, default=list(STANDARD_CASES))
    parser.add_argument("--recipes", nargs="+", choices=["hc", "tabu"], default=["hc", "tabu"])
    parser.add_argument("--samples", type=int, default=1)
    parser.add_argument("--seed", type=int, default=new_seed())
    options = parser.parse_args()
    print(f"seed {options.seed}")
    for recipe in options.recipes:
        rivals = list(peers.rivals(recipe))
        times = [f"{tool} ms" for tool in ("razorbn", *rivals)]
        show_header(
            recipe,
            *times,
            "Speed-up",
            "From text columns",
            "With a NumPy score",
            "Score lead",
            "Distances",
        )
        runs = [
            (name, *measure(recipe, name, options.seed + sample))
            for name in options.cases
            for sample in range(options.samples)
        ]
        large = [ratio for name, ratio, _ in runs if STANDARD_CASES[name] >= 5000]
        if rivals and large:
            print(f"\ngeometric mean from 5,000 rows up: {geometric_mean(large):.1f}")
        for peer in rivals:
            print(
                f"mean score lead over {peer}: {np.mean([leads[peer] for *_, leads in runs]):+.1f}"
            )


if __name__ == "__main__":
    main()

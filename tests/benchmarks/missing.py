"""Skeleton errors and time with a share of the cells blank, beside bnlearn's structural EM.

python tests/benchmarks/missing.py [accuracy [SAMPLES] | speed]
"""

import sys

import numpy as np

import razorbn
from harness import best_time, blanked, fresh_sample, new_seed, show_header, show_row
from peers import bnlearn

CASES = [
    ("alarm", 5_000, 0.2, ("auto", "hc", "pc", "mmhc")),
    ("alarm", 5_000, 0.05, ("auto",)),
    ("alarm", 5_000, 0.4, ("auto",)),
    ("child", 500, 0.2, ("auto",)),
    ("insurance", 5_000, 0.2, ("auto",)),
    ("hepar2", 5_000, 0.2, ("auto",)),
]


def errors(truth, arcs):
    """Count the missing and the extra edges."""
    true, found = set(map(frozenset, truth.arcs)), set(map(frozenset, arcs))
    return len(true - found), len(found - true)


def accuracy(samples=10):
    show_header("Network, rows", "Blank", "Recipe", "Complete", "Incomplete")
    for name, rows, share, recipes in CASES:
        for recipe in recipes:
            counts = []
            for seed in range(new_seed(), new_seed() + int(samples)):
                frame, truth = fresh_sample(name, rows, seed)
                tables = frame, blanked(frame, share, seed)
                counts.append([errors(truth, razorbn.learn(t, recipe).dag.arcs) for t in tables])
            cells = (f"{a + b:.1f} ({a:.1f} + {b:.1f})" for a, b in np.mean(counts, axis=0))
            show_row(f"{name}, {rows:,}", f"{share:.0%}", recipe, *cells)


def speed():
    show_header("Tool", "Seconds", "Missing edges", "Extra edges")
    frame, truth = fresh_sample("alarm", 5_000, new_seed())
    frame = blanked(frame, 0.2, new_seed())
    for recipe in ("auto", "hc"):
        seconds, result = best_time(lambda recipe=recipe: razorbn.learn(frame, recipe))
        show_row(f"razorbn `{recipe}`", seconds, *errors(truth, result.dag.arcs))
    seconds, arcs = bnlearn("structural.em(data)", frame)
    show_row("bnlearn `structural.em`", seconds, *errors(truth, arcs))


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed}[sys.argv[1]](*sys.argv[2:])

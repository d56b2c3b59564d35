"""Accuracy and time on Gaussian networks, beside FLOP and andrey.

python tests/benchmarks/gaussian.py [accuracy [SAMPLES] | order | others]
"""

import functools
import sys

import andrey
import flopsearch
import numpy as np

import razorbn
from harness import best_time, fresh_sample, network, new_seed, show_header, show_row

ROWS = 5_000
NETWORKS = ("ecoli70", "magic-niab", "arth150", "random, 200 arcs", "random, 400 arcs")
FLOP_PENALTY = 2.0


def sample(name, seed):
    """Return a frame, the same numbers as an array, and the true graph."""
    if name.startswith("random"):
        source = razorbn.random_network(200, int(name.split()[1]), continuous=200, seed=seed)
    else:
        source = network(name)
    frame, truth = fresh_sample(source, ROWS, seed)
    return frame, np.ascontiguousarray(frame.to_numpy()), truth


def flop_graph(matrix, names):
    pairs = [[(names[a], names[b]) for a, b in np.argwhere(matrix == kind)] for kind in (1, 2)]
    return razorbn.CPDAG(names, *pairs)


def andrey_graph(found, names):
    edges = [((names[a], names[b]), kind) for a, b, kind in found.structure.oriented_edges()]
    arcs = [pair for pair, kind in edges if kind == "directed"]
    return razorbn.CPDAG(names, arcs, [pair for pair, kind in edges if kind != "directed"])


def distance(truth, graph):
    return razorbn.compare(truth, graph).distance


def accuracy(samples=5):
    show_header("Network", "`auto`", "FLOP, no restart", "FLOP, 20 restarts")
    for name in NETWORKS:
        distances = []
        for seed in range(new_seed(), new_seed() + int(samples)):
            frame, array, truth = sample(name, seed)
            found = [flopsearch.flop(array, FLOP_PENALTY, restarts=n) for n in (0, 20)]
            graphs = [razorbn.learn(frame), *(flop_graph(each, frame.columns) for each in found)]
            distances.append([distance(truth, graph) for graph in graphs])
        show_row(name, *np.mean(distances, axis=0).tolist())


def order():
    """Both tools use FLOP's score, which is BIC with twice the penalty."""
    show_header("Network", "Rounds", "`order-search`, ms (distance)", "FLOP", "Ratio")
    for name in NETWORKS:
        frame, array, truth = sample(name, new_seed())
        for rounds in (0, 20):
            recipe = {
                "score": {"use": "bic", "penalty": FLOP_PENALTY},
                "steps": [{"use": "order-search", "rounds": rounds}],
            }
            ours, result = best_time(functools.partial(razorbn.learn, frame, recipe), 5, 1)
            flop = functools.partial(flopsearch.flop, array, FLOP_PENALTY, restarts=rounds)
            theirs, found = best_time(flop, 5, 1)
            cells = (
                timing(ours, truth, result),
                timing(theirs, truth, flop_graph(found, frame.columns)),
            )
            show_row(name, rounds, *cells, theirs / ours)


def others():
    show_header("Network", "Recipe", "razorbn, ms (distance)", "andrey", "Ratio")
    for name in NETWORKS:
        frame, array, truth = sample(name, new_seed())
        for recipe in ("pc", "hc", "ges"):
            ours, result = best_time(functools.partial(razorbn.learn, frame, recipe), 5, 1)
            theirs, found = best_time(functools.partial(getattr(andrey, recipe), array), 5, 1)
            graph = andrey_graph(found, frame.columns)
            cells = timing(ours, truth, result), timing(theirs, truth, graph)
            show_row(name, f"`{recipe}`", *cells, theirs / ours)


def timing(seconds, truth, graph):
    return f"{1000 * seconds:,.1f} ({distance(truth, graph)})"


if __name__ == "__main__":
    {"accuracy": accuracy, "order": order, "others": others}[sys.argv[1]](*sys.argv[2:])

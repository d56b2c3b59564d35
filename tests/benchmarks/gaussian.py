"""Accuracy and time on Gaussian networks, beside FLOP and andrey.

python tests/benchmarks/gaussian.py [accuracy [SAMPLES] | order | others]
"""

import functools
import sys

import numpy as np

import peers
import razorbn
from harness import fresh_sample, network, new_seed, show_header, show_row, warm_time

ROWS = 5_000
NETWORKS = ("ecoli70", "magic-niab", "arth150", "random, 200 arcs", "random, 400 arcs")


def sample(name, seed):
    if name.startswith("random"):
        source = razorbn.random_network(200, int(name.split()[1]), continuous=200, seed=seed)
    else:
        source = network(name)
    return fresh_sample(source, ROWS, seed)


def distance(truth, graph):
    return razorbn.compare(truth, graph).distance


def accuracy(samples=5):
    show_header("Network", "`auto`", "FLOP, no restart", "FLOP, 20 restarts")
    for name in NETWORKS:
        distances = []
        for seed in range(new_seed(), new_seed() + int(samples)):
            frame, truth = sample(name, seed)
            found = [peers.as_graph(frame.columns, peers.flop(n, frame)[1]) for n in (0, 20)]
            graphs = [razorbn.learn(frame), *found]
            distances.append([distance(truth, graph) for graph in graphs])
        show_row(name, *np.mean(distances, axis=0).tolist())


def order():
    """Both tools use FLOP's score, which is BIC with twice the penalty."""
    show_header("Network", "Rounds", "`order-search`, ms (distance)", "FLOP", "Ratio")
    for name in NETWORKS:
        frame, truth = sample(name, new_seed())
        for rounds in (0, 20):
            recipe = {
                "score": {"use": "bic", "penalty": peers.FLOP_PENALTY},
                "steps": [{"use": "order-search", "rounds": rounds}],
            }
            ours, result = warm_time(functools.partial(razorbn.learn, frame, recipe))
            theirs, arcs = peers.flop(rounds, frame)
            graph = peers.as_graph(frame.columns, arcs)
            cells = timing(ours, truth, result), timing(theirs, truth, graph)
            show_row(name, rounds, *cells, theirs / ours)


def others():
    show_header("Network", "Recipe", "razorbn, ms (distance)", "andrey", "Ratio")
    for name in NETWORKS:
        frame, truth = sample(name, new_seed())
        for recipe in ("pc", "hc", "ges"):
            ours, result = warm_time(functools.partial(razorbn.learn, frame, recipe))
            theirs, arcs = peers.andrey(recipe, frame)
            graph = peers.as_graph(frame.columns, arcs)
            cells = timing(ours, truth, result), timing(theirs, truth, graph)
            show_row(name, f"`{recipe}`", *cells, theirs / ours)


def timing(seconds, truth, graph):
    return f"{1000 * seconds:,.1f} ({distance(truth, graph)})"


if __name__ == "__main__":
    {"accuracy": accuracy, "order": order, "others": others}[sys.argv[1]](*sys.argv[2:])

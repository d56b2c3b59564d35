"""Tables of seven shapes, each drawn from a new random network."""

import razorbn
from harness import blanked, fresh_sample

# Variables, rows, and what else `random_network` is told.
SHAPES = {
    "small": (12, 300, {"states": (2, 4)}),
    "tall": (25, 50_000, {"states": (2, 4)}),
    "wide": (120, 1_000, {"states": (2, 3)}),
    "many-state": (20, 10_000, {"states": (8, 24), "max_parents": 2, "concentration": 0.1}),
    "incomplete": (30, 2_000, {"states": (2, 4)}),
    "Gaussian": (50, 2_000, {"continuous": 50}),
    "mixed": (24, 2_000, {"states": (2, 3), "continuous": 12}),
}
BLANK = 0.1


def drawn(shape, times, seed):
    """Return a frame and its true graph. A wide table grows in columns, the others in rows."""
    variables, rows, options = SHAPES[shape]
    variables, rows = (variables * times, rows) if shape == "wide" else (variables, rows * times)
    options = {"max_parents": 3, "concentration": 0.5} | options
    network = razorbn.random_network(variables, variables * 3 // 2, seed=seed, **options)
    frame, truth = fresh_sample(network, rows, seed)
    return blanked(frame, BLANK, seed) if shape == "incomplete" else frame, truth

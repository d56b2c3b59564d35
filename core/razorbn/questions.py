"""Turn a user's question into a table for an engine, and the engine's answer into names."""

import numbers
from typing import Any

import numpy as np

from razorbn.components.model import Engine
from razorbn.data.table import Table
from razorbn.errors import DataError
from razorbn.limits import MAX_SAMPLE_CELLS
from razorbn.network import Assignment, Network
from razorbn.seeds import check_seed
from razorbn.settings import structure


def _engine(engine: Any) -> Engine:
    return structure(Engine, engine or "default", "engine")  # type: ignore[no-any-return]


def _blank_but_for(network: Network, given: Assignment, rows: int = 1) -> Table:
    shape = len(network.states), rows
    codes = np.full(shape, -1, np.int16)
    values = None if all(network.states) else np.zeros(shape)
    for name, value in given.items():
        variable = network.dag.number(name)
        if values is None or network.states[variable]:
            codes[variable] = network.code(variable, value)
        else:
            codes[variable], values[variable] = 0, network.number(variable, value)
    return Table(network.dag.variables, network.states, codes, values)


def sample(network: Network, rows: int, seed: int, do: Assignment) -> Table:
    whole = isinstance(rows, numbers.Integral)
    if not (whole and 0 < rows * len(network.states) <= MAX_SAMPLE_CELLS):
        raise DataError(f"a sample has at least one row and at most {MAX_SAMPLE_CELLS:,} cells")
    return _engine(None).sample(network, _blank_but_for(network, do, rows), check_seed(seed))

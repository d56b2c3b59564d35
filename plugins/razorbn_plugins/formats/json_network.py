"""Networks as plain data."""

from typing import Any

import numpy as np

from razorbn import DAG, Network


def read_regressions(document: dict[str, Any]) -> Network:
    """Read a Gaussian network as pgmpy keeps it: `nodes`, `arcs` and `cpds`."""
    dag, tables = DAG(document["nodes"], document["arcs"]), []
    for name in dag.variables:
        family = document["cpds"][name]
        terms = [family["coefficients"][term] for term in ("(Intercept)", *dag.parents(name))]
        tables.append(np.array([*terms, family["variance"]], np.float64).reshape(1, -1))
    return Network(dag, ((),) * len(tables), tuple(tables))

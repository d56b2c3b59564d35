"""From a graph and a table to a network."""

from typing import Any

import attrs

from razorbn.components import Estimator, check_accepts, estimators
from razorbn.graph import CPDAG
from razorbn.matching import table_for
from razorbn.network import Network
from razorbn.settings import structure
from razorbn.storage import read_class, read_dag, read_graph


def fit(graph: Any, table: Any, estimator: Any = None) -> Network:
    """Estimate the parameters of a graph, result, network, file or model string."""
    holder = read_graph(graph)
    table = table_for(holder, table)
    component: Estimator = structure(Estimator, estimator or "default", "estimator")
    check_accepts(estimators, component, table)
    network, graph = component.fit(read_dag(holder), table), read_class(holder)
    edges = graph.edges if isinstance(graph, CPDAG) else getattr(holder, "open_edges", ())
    return attrs.evolve(network, open_edges=edges) if edges else network

"""Read a table to go with a graph that is already there."""

from typing import Any

from razorbn.data.reading import Columns, read_table
from razorbn.data.table import Table
from razorbn.errors import DataError
from razorbn.network import Network
from razorbn.result import Result
from razorbn.storage import read_dag


def table_for(holder: Any, source: Any) -> Table:
    """Read a graph's columns, as the kinds that its result or network knows them to be."""
    names, columns = read_dag(holder).variables, Columns()
    if isinstance(holder, Network):
        columns = Columns(discrete=names)
    elif isinstance(holder, Result) and not isinstance(source, Table):
        states = holder.record.data["states"]
        discrete = tuple(name for name in names if states[name])
        columns = Columns(
            discrete=discrete, continuous=tuple(name for name in names if not states[name])
        )
    table = read_table(source, columns)
    try:
        return table.select(names)
    except DataError as error:
        raise DataError(
            "; ".join([f"the table lacks a column of the graph: {error}", *table.notes[:3]])
        ) from None

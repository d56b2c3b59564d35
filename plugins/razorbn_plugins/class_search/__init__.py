"""Greedy search over equivalence classes of DAGs.

`pdag` holds the graph, and turns it into a DAG and back. Operators `offer` moves into one
variable at a time, and `loop` makes the best. `driver` is the way in from Python.
"""

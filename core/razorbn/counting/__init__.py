"""Count tables for discrete variables.

`counter` answers a `Request` by counting each table in the cheapest of three ways (bit planes, a
row scan, or a sort) and handing batches of tables to a score or test. All three give the same
tables, row for row.
"""

from razorbn.counting.batch import Batch, CountBatch
from razorbn.counting.counter import counter

__all__ = ["Batch", "CountBatch", "counter"]

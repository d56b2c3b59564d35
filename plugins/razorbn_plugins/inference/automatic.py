"""The default engine."""

import attrs

from razorbn import Network, Table
from razorbn.components.model import Engine
from razorbn_plugins.inference.forward import fill_forward


@attrs.frozen
class Automatic(Engine):
    """Exact where that is within reach, and by sampling elsewhere."""

    def sample(self, network: Network, table: Table, seed: int) -> Table:
        return fill_forward(network, table, seed)

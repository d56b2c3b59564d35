"""A score: the criterion of Hannan and Quinn (1979)."""

import attrs
import numpy as np

import razorbn


@attrs.frozen
class HannanQuinn(razorbn.CountScore):
    """The log-likelihood less `penalty` times ln ln(rows) per free parameter."""

    equivalent = True
    penalty: float = 1.0

    def local(self, batch):
        cost = self.penalty * np.log(np.log(max(batch.table.sample_size, 3)))
        return batch.log_likelihood() - cost * batch.parameters

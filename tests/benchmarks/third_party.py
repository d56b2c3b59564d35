"""Time third-party components: a NumPy score, a compiled one, and a Python rule and operator."""

import argparse
import functools
import math
import sys
from pathlib import Path

import attrs
import numpy as np

import peers
import razorbn
from harness import STANDARD_CASES, best_time, fresh_sample, new_seed, show_header, show_row
from razorbn.compiled import Callback, Floats, Struct, kernel, struct
from razorbn.counting import Batch
from razorbn_plugins.scores.likelihood import n_log_n_table, sum_n_log_n

sys.path.append(str(Path(__file__).resolve().parents[2] / "docs/examples/src"))

from razorbn_example.hannan_quinn import HannanQuinn
from razorbn_example.no_parent import NoParent
from razorbn_example.swap_parent import SwapParent


class NumpyBIC(razorbn.CountScore):
    equivalent = True

    def local(self, batch):
        return batch.log_likelihood() - batch.parameters * np.log(batch.table.sample_size) / 2


@struct
class Costs(Struct):
    n_log_n: Floats
    per_parameter: float


@kernel
def penalised(costs, batch):
    for table in range(batch.size):
        start, stop = batch.offsets[table], batch.offsets[table + 1]
        batch.values[table] = (
            sum_n_log_n(costs.n_log_n, batch.counts, start * batch.arity, stop * batch.arity)
            - sum_n_log_n(costs.n_log_n, batch.totals, start, stop)
            - costs.per_parameter * (batch.arity - 1) * batch.configurations[table]
        )


@attrs.frozen
class CompiledBIC(razorbn.CountScore):
    """With `look_up`, n ln n comes from a table; without, every logarithm is worked out."""

    equivalent = True
    look_up: bool = True

    def compiled(self, table):
        known = n_log_n_table(table) if self.look_up else np.empty(0)
        costs = Costs(n_log_n=known, per_parameter=math.log(table.sample_size) / 2)
        return Callback.compiled(penalised, costs, Batch)


def seconds(frame, recipe, choices, rounds=9, **options):
    """Time each choice of settings in turn, so that a slow spell hits all, and keep each best."""
    times = [[] for _ in choices]
    for table in [frame.head(50), *[frame] * rounds]:  # the first loads the compiled code
        for own, settings in zip(times, choices, strict=True):
            learn = functools.partial(razorbn.learn, table, recipe, settings=settings, **options)
            own.append(best_time(learn, calls=1)[0])
    return [min(own[1:]) for own in times]


def scores(seed):
    show_header(
        "hc",
        *(f"{title} ms" for title in ("Fastest peer", "bic", "NumPy BIC", "Hannan-Quinn")),
        "NumPy BIC's speed-up",
        "Hannan-Quinn's",
        "Compiled / bic",
        "Without look-up / bic",
    )
    for name in ("alarm", "andes"):
        frame, _ = fresh_sample(name, STANDARD_CASES[name], seed)
        tried = "bic", NumpyBIC(), HannanQuinn(), CompiledBIC(), CompiledBIC(look_up=False)
        choices = [{"score": score} for score in tried]
        built_in, numpy, example, compiled, plain = seconds(frame, "hc", choices)
        peer = min((run(frame)[0] for run in peers.rivals("hc").values()), default=np.nan)
        show_row(
            f"{name}, {len(frame):,}",
            *(1000 * time for time in (peer, built_in, numpy, example)),
            *(peer / numpy, peer / example, compiled / built_in, plain / built_in),
        )


def other_uses(seed):
    frame, _ = fresh_sample("alarm", STANDARD_CASES["alarm"], seed)
    swap, score = {"hill-climbing.operators": ["...", SwapParent()]}, {"score": NumpyBIC()}
    uses = {
        "pc, the rule no-parent": ("pc", {"pc.rules": [NoParent()]}, {}),
        "hc, the operator swap-parent": ("hc", swap, {}),
        "ges, NumPy BIC": ("ges", score, {}),
        "hc and 20 resamples, NumPy BIC": ("hc", score, {"bootstrap": 20}),
    }
    show_header("ALARM", "Rows", "With the plugin ms", "Without ms")
    for title, (recipe, settings, options) in uses.items():
        times = seconds(frame, recipe, [settings, {}], 3, **options)
        show_row(title, f"{len(frame):,}", *(1000 * time for time in times))
    times = seconds(frame.head(1000), "exact", [score, {}], 2, max_parents=3)
    show_row("exact up to 3 parents, NumPy BIC", "1,000", *(1000 * time for time in times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=new_seed())
    seed = parser.parse_args().seed
    print(f"seed {seed}")
    scores(seed)
    other_uses(seed)


if __name__ == "__main__":
    main()

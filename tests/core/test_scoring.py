"""The cache, the threads and the limit on a family's size change no score."""

import attrs
import numpy as np
import pytest

import razorbn
from razorbn.limits import MAX_FAMILY_CELLS
from razorbn.scoring import Scoring
from support import coded_table, drawn_table


def test_toggles_equal_fresh_scores_even_with_a_cache_of_one_row():
    table, rng = drawn_table(8, 300, 0), np.random.default_rng(0)
    score = razorbn.scores.get("bdeu")()
    scoring = Scoring(score, table, cache_megabytes=1e-9)
    assert scoring.scorer.cache.shape == (1, 8)
    for _ in range(40):
        child, *rest = rng.permutation(8).tolist()
        parents = set(rest[: rng.integers(4)])
        wanted = (rng.random(8) < 0.7) | (np.arange(8) == child)
        values = scoring.toggles(child, sorted(parents), wanted)
        for other in np.flatnonzero(wanted).tolist():
            family = sorted((parents ^ {other}) - {child})
            fresh = Scoring(score, table).local_scores([()] * child + [family])[child]
            assert values[other] == pytest.approx(fresh, rel=1e-12)


def test_two_threads_find_the_same_graph_as_one():
    table = drawn_table(120, 8000, 0)
    assert len(Scoring(razorbn.scores.get("bic")(), table, threads=2).scorer.hands) == 2
    one, two = (razorbn.learn(table, "tabu", threads=threads) for threads in (1, 2))
    assert (one.dag, one.score, one.stats["families"]) == (
        two.dag,
        two.score,
        two.stats["families"],
    )


@attrs.frozen
class Greedy(razorbn.CountScore):
    def local(self, batch):
        return batch.parents


def test_no_search_passes_the_limit_on_a_familys_size():
    table = coded_table(np.random.default_rng(0).integers(100, size=(6, 500)), [100] * 6)
    result = razorbn.learn(table, "hc", score=Greedy())
    assert 100**3 <= MAX_FAMILY_CELLS < 100**4
    assert max(map(len, result.dag.parent_numbers)) == 2

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from apps.inventory.awareness import relevance


def evidence(best, others, facets=5000):
    closeness = np.array([best, *[others] * (facets - 1)], dtype=np.float32)
    zeros = np.zeros_like(closeness)
    return relevance.Evidence(closeness, zeros, 1.0, zeros.astype(bool), zeros)


def lowered(found):
    odds = relevance.log_odds(found)
    return odds + relevance.relief(found, float(odds.max()))


def test_a_large_vault_asks_less_of_a_question_on_its_subject():
    assert np.flatnonzero(lowered(evidence(best=1.0, others=0.2)) > 0).tolist() == [0]
    assert lowered(evidence(best=1.0, others=-0.02)).max() < 0


def test_the_subject_alone_is_not_enough():
    assert lowered(evidence(best=0.6, others=0.5)).max() < 0


def test_a_clear_match_does_not_bring_its_neighbours_along():
    assert np.count_nonzero(lowered(evidence(best=2.0, others=1.0)) > 0) == 1


def test_without_vectors_the_bar_stays():
    assert relevance.relief(evidence(best=np.nan, others=np.nan), best_odds=-5) == 0


@given(st.floats(0, 2), st.floats(-1, 2), st.integers(1, 2000))
def test_more_documents_never_make_the_same_match_more_likely(best, others, facets):
    alone = lowered(evidence(best, others, facets=1))[0]
    assert lowered(evidence(best, others, facets))[0] <= alone + 1e-4

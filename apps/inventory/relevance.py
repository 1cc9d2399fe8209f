"""Weighs the evidence that a facet bears on a question, as log-odds: above zero, it does.

The weights are a logistic regression on the tuning half of `benchmarks/awareness.py`. The bar
rises with the vault, since the more facets there are, the closer the nearest stranger comes.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

# In a small vault every term is rare, so rarity is judged as if there were this many more facets.
_IMAGINED_FACETS = 100
_TERMS_IN_A_CHUNK = 120
_IDENTIFIER_BONUS = 5.0
_BREADTH_PENALTY = 1.0


@dataclass(frozen=True)
class Weights:
    closeness: float
    coverage: float
    matched: float
    vault_size: float
    bias: float


WITH_VECTORS = Weights(closeness=7.5, coverage=4.3, matched=2.1, vault_size=-0.85, bias=-5.1)
TERMS_ONLY = Weights(closeness=0.0, coverage=6.4, matched=4.5, vault_size=-0.73, bias=-4.3)


@dataclass(frozen=True)
class Evidence:
    """Each array has one value a facet."""

    # 0 for an unrelated text, 1 for one that answers; NaN where vectors cannot be compared.
    closeness: Scores
    # The summed rarity of the question's terms that the facet holds, and of all of them.
    matched: Scores
    asked: float
    holds_identifier: NDArray[np.bool_]
    breadth: Scores


def rarity(holders: NDArray[np.int64], facets: int) -> Scores:
    """From near 0 for a term that every facet holds, to 1 for one that none does."""
    total = facets + _IMAGINED_FACETS
    return np.asarray(np.log(total / (holders + 1)) / math.log(total), dtype=np.float32)


def breadth(sizes: NDArray[np.int64]) -> Scores:
    """A facet that merges many chunks holds more of any question's terms by chance."""
    return np.asarray(np.log(np.maximum(sizes / _TERMS_IN_A_CHUNK, 1)), dtype=np.float32)


def log_odds(evidence: Evidence) -> Scores:
    odds = _weigh(evidence, WITH_VECTORS) + WITH_VECTORS.closeness * evidence.closeness
    if (lacks_vector := np.isnan(odds)).any():
        odds = np.where(lacks_vector, _weigh(evidence, TERMS_ONLY), odds)
    odds[evidence.holds_identifier] += _IDENTIFIER_BONUS
    return odds - _BREADTH_PENALTY * evidence.breadth


def probability(odds: float) -> float:
    return round((1 + math.tanh(odds / 2)) / 2, 4)


def _weigh(evidence: Evidence, weights: Weights) -> Scores:
    matched = evidence.matched
    prior = weights.bias + weights.vault_size * math.log(len(matched))
    coverage = matched / (evidence.asked or 1)
    return weights.coverage * coverage + weights.matched * np.log1p(matched) + prior

"""Weighs the evidence that a facet bears on a question, as log-odds: above zero, it does.

The weights start from a logistic regression on the tuning half of `benchmarks.awareness`.
The bar rises with the vault: the more facets there are, the closer the nearest stranger comes.
It comes down again for a question on the whole vault's subject, where few facets are strangers.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

# In a small vault every term is rare, so rarity is judged as if there were this many more facets.
_IMAGINED_FACETS = 100
_TERMS_IN_A_CHUNK = 120
_MOST_TERMS = 400
# No text holds a code such as INV-2024-0042 by chance, so that alone is enough.
_IDENTIFIER_BONUS = 3.0
# The vector of a table or a list says little of any one row, but its terms do.
_EVERY_TERM_BONUS = 4.0
# The mean closeness to all facets from which a question is wholly on the vault's subject.
_ON_SUBJECT = 0.16
# The bar comes down to no further than this below the best facet, so that an offer stays short.
_SHORTLIST = 3.0
_JUST_BEHIND = 0.18
_MOST_BACKGROUND, _BACKGROUND_SHARE, _FACETS_TO_HALF_TRUST = 0.25, 0.55, 10


class Weights(NamedTuple):
    closeness: float
    coverage: float
    matched: float
    breadth: float
    vault_size: float
    bias: float
    on_subject: float


WITH_VECTORS = Weights(7.1, 2.8, 2.4, -3.1, -0.9, -5.1, 0.86)
TERMS_ONLY = Weights(0.0, 5.1, 5.3, -4.0, -0.76, -4.5, 0.0)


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
    # How far a general nearness to the vault is taken to mean that it is the subject.
    subject_trust: float = 1


def without_background(evidence: Evidence) -> Evidence:
    """Some embedders put all long passages near a question, which a few probes do not show."""
    closeness = evidence.closeness
    known = closeness[~np.isnan(closeness)]
    usual = min(max(float(np.median(known)), 0), _MOST_BACKGROUND) if len(known) else 0
    trust = len(known) / (len(known) + _FACETS_TO_HALF_TRUST)
    closeness = closeness - trust * _BACKGROUND_SHARE * usual
    return replace(evidence, closeness=closeness, subject_trust=(1 - trust) ** 2)


def rarity(holders: NDArray[np.int64], facets: int) -> Scores:
    """From near 0 for a term that every facet holds, to 1 for one that none does."""
    total = facets + _IMAGINED_FACETS
    return np.asarray(np.log(total / (holders + 1)) / math.log(total), dtype=np.float32)


def breadth(sizes: NDArray[np.int64]) -> Scores:
    """A facet that merges many chunks holds more of any question's terms by chance."""
    return np.asarray(
        np.log(sizes.clip(_TERMS_IN_A_CHUNK, _MOST_TERMS) / _TERMS_IN_A_CHUNK), dtype=np.float32
    )


def log_odds(evidence: Evidence) -> Scores:
    """Against the full bar, which `relief` may lower."""
    values = facet_features(evidence)
    odds = _weigh(values, WITH_VECTORS)
    # No single term is worth more than 1.
    if evidence.asked > 1:
        odds[evidence.matched > 0.999 * evidence.asked] += _EVERY_TERM_BONUS
    if (lacks_vector := np.isnan(odds)).any():
        odds = np.where(lacks_vector, _weigh(values, TERMS_ONLY), odds)
    certain = evidence.holds_identifier
    odds[certain] = np.maximum(odds[certain], 0) + _IDENTIFIER_BONUS
    return odds


def by_meaning(evidence: Evidence) -> Scores:
    """The nearest facet and those just behind it, for when they need no shared term."""
    closeness = np.nan_to_num(evidence.closeness)
    return np.asarray(WITH_VECTORS.closeness * (closeness - closeness.max() + _JUST_BEHIND))


def relief(evidence: Evidence, best_odds: float) -> float:
    """How far the bar comes down. At most, it gives back what the vault's size added."""
    return min(WITH_VECTORS.on_subject * on_subject(evidence), max(0, _SHORTLIST - best_odds))


def probability(odds: float) -> float:
    return round((1 + math.tanh(odds / 2)) / 2, 4)


def facet_features(evidence: Evidence) -> list[Scores | float]:
    """In the order of `Weights`, up to `on_subject`."""
    matched = evidence.matched
    coverage = matched / (evidence.asked or 1)
    vault_size = math.log(len(matched))
    return [evidence.closeness, coverage, np.log1p(matched), evidence.breadth, vault_size, 1.0]


def on_subject(evidence: Evidence) -> float:
    """The part of the vault's size that does not count against this question."""
    facets = len(evidence.closeness)
    share = float(np.nansum(evidence.closeness)) / facets / _ON_SUBJECT
    return evidence.subject_trust * min(max(share, 0), 1) * math.log(facets)


def _weigh(values: list[Scores | float], weights: Weights) -> Scores:
    pairs = zip(weights[: len(values)], values, strict=True)
    return np.asarray(sum(weight * value for weight, value in pairs if weight))

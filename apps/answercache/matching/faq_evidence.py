"""Turns what is known of a question's best FAQ entry into the chance that it is the right one.

The weights are rounded from `benchmarks.faq.fit`, on BANKING77, CLINC150 and HINT3.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.core.vectors import Vector

# Of a match whose odds of being wrong are this many times the error budget, or less, most are far
# safer, so that together they keep to the budget.
_BUDGETS_AT_THE_MARGIN = 11
_MOST_ANSWER_LEAD = 0.15
# Of the questions near an FAQ, the share presumed to have no entry until its traffic is known.
CAUTIOUS_SHARE = 0.3


class Weights(NamedTuple):
    bias: float
    output: float
    similarity: float
    wordings: float
    lead: float = 0
    margin: float = 0
    answer_lead: float = 0
    thin_lead: float = 0


# That some entry answers it, where half of all questions have none; and that this one then does.
HAS_AN_ENTRY = Weights(-2.1, 6.1, 1.2, -0.5)
IS_THE_ENTRY = Weights(0.4, 1.3, -1.4, 0.1, 4.2, 2.0, 7.1, 1.5)


@dataclass(frozen=True)
class Evidence:
    # The classifier's, and how far that is above any other entry's.
    output: float
    lead: float
    # The best cosine of a wording, and the same lead for it and for the entry's answer.
    similarity: float
    margin: float
    answer_lead: float
    wordings: int

    @property
    def features(self) -> list[float]:
        """In the order of `Weights`. With many wordings the classifier knows better than these."""
        thinness = 1 / self.wordings
        answer_lead = min(max(self.answer_lead, -_MOST_ANSWER_LEAD), _MOST_ANSWER_LEAD)
        first = [1, self.output, self.similarity, math.log(self.wordings), self.lead]
        return [*first, thinness * self.margin, thinness * answer_lead, thinness * self.lead]

    @property
    def fit(self) -> float:
        return _logistic(float(np.dot(HAS_AN_ENTRY, self.features)))

    def chance(self, unanswered_share: float) -> float:
        """Where that share of the questions near the FAQ has no entry."""
        prior = math.log((1 - unanswered_share) / unanswered_share)
        has_an_entry = _logistic(float(np.dot(HAS_AN_ENTRY, self.features)) + prior)
        return has_an_entry * _logistic(float(np.dot(IS_THE_ENTRY, self.features)))


def fits(outputs: Vector, similarities: Vector, wordings: NDArray[np.int64]) -> Vector:
    """`Evidence.fit` of many questions at once."""
    bias, *weights = HAS_AN_ENTRY[:4]
    odds = bias + np.array(weights) @ np.stack([outputs, similarities, np.log(wordings)])
    return np.asarray(1 / (1 + np.exp(-odds)), dtype=np.float32)


def needed_odds(error_budget: float) -> float:
    return -math.log(_BUDGETS_AT_THE_MARGIN * error_budget) if error_budget else math.inf


def _logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2

"""Is the answer to one question the answer to another?

Cheapest first: the cosine and the guards, plain rewordings, and then the verifier.
"""

import math
from dataclasses import dataclass, field

from apps.answercache.matching import thresholds
from apps.answercache.matching.screening import FLOOR, Pair, screen
from apps.answercache.matching.verdicts import Match, Verdict
from apps.language.spelling import is_english
from apps.language.words import Kind
from apps.providers import registry
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query
from apps.providers.verifier.model import Inference

__all__ = ["Allowance", "Match", "Verdict", "candidate_floor", "compare"]

_PLAIN_SCORE = 0.95
# Without the verifier, only the cosine says what is worth the judge's time.
_UNREAD_FLOOR = 0.7
_SECOND_READING_FLOOR = 0.75
_COSINE_WEIGHT, _USUAL_COSINE = 15.0, 0.88
_WEAKER_DIRECTION, _DENIAL_WEIGHT = 0.7, 5.0
# Under this evidence nothing is served, at any strictness.
_LEAST_SERVED = -2.0
_LONGEST_REST, _CLASH = 2, 0.9


@dataclass
class Allowance:
    """One lookup's two readings by the verifier. The second is kept for a near candidate."""

    read: set[str] = field(default_factory=set)

    def grants(self, pair: Pair) -> bool:
        if not self.read or (len(self.read) == 1 and pair.cosine >= _SECOND_READING_FLOOR):
            self.read.add(pair.cached)
        return pair.cached in self.read


@dataclass(frozen=True)
class Evidence:
    """In log odds: that each question entails the other, and that at least one does."""

    mutual: float
    either: float
    # The words that they do not share contradict each other.
    has_clash: bool = False


def candidate_floor(embedder_id: str) -> float:
    """The cosine under which a cached question is not worth comparing."""
    return scale_named(embedder_id).raw(FLOOR)


def compare(
    cached: Query, asked: Query, *, strictness: float = 0, allowance: Allowance | None = None
) -> Match:
    """`strictness` runs from -1 to 1. At 0 the thresholds are as shipped; at 1 none is met."""
    pair = screen(cached, asked)
    if isinstance(pair, Match):
        return pair
    if pair.is_plain:
        verdict = Verdict.SAME if strictness < 1 else Verdict.UNSURE
        return Match(verdict, _PLAIN_SCORE, "the same question in nearly the same words")
    if evidence := verify(pair, allowance or Allowance()):
        return _decide(pair, evidence, strictness)
    if pair.cosine < _UNREAD_FLOOR:
        return Match(Verdict.DIFFERENT, 0, "they differ too much")
    reason = pair.doubt.reason if pair.doubt else "close, but the verifier did not read them"
    return Match(Verdict.UNSURE, 0, reason)


def read(pair: Pair, allowance: Allowance) -> tuple[Inference, Inference] | None:
    """From the cached question to the asked one, and back. None if the verifier cannot say."""
    verifier = registry.verifier()
    if verifier and is_english(pair.cached) and is_english(pair.asked) and allowance.grants(pair):
        return verifier.both_ways(_as_question(pair.cached), _as_question(pair.asked))
    return None


def verify(pair: Pair, allowance: Allowance) -> Evidence | None:
    if (both := read(pair, allowance)) is None:
        return None
    nearness = _COSINE_WEIGHT * (pair.cosine - _USUAL_COSINE)
    low, high = sorted(each.log_odds for each in both)
    mutual = _WEAKER_DIRECTION * low + (1 - _WEAKER_DIRECTION) * high
    has_clash = mutual + nearness > _LEAST_SERVED and rest_clashes(pair)
    denial = _DENIAL_WEIGHT * min(each.contradiction for each in both)
    return Evidence(mutual + nearness, high + 2 * nearness - denial, has_clash)


def rest_clashes(pair: Pair) -> bool:
    """Amid much that agrees it overlooks "spend" for "collect". Shown those alone, it does not."""
    rests = [[word.text for word in side.extra(Kind.CONTENT)] for side in pair.alignment.sides]
    verifier = registry.verifier()
    if pair.doubt or not verifier or not all(0 < len(rest) <= _LONGEST_REST for rest in rests):
        return False
    both = verifier.both_ways(*map(" ".join, rests))
    return any(each.contradiction > _CLASH for each in both)


def _decide(pair: Pair, evidence: Evidence, strictness: float) -> Match:
    score = 1 / (1 + math.exp(-evidence.mutual))
    is_barred = pair.doubt or evidence.has_clash
    limit = None if is_barred else thresholds.limit(pair.alignment, evidence.mutual)
    if limit is not None and strictness < limit:
        return Match(Verdict.SAME, score, "the same question in other words", limit)
    if evidence.either < thresholds.load()["unsure"]:
        return Match(Verdict.DIFFERENT, score, "neither follows from the other")
    reason = pair.doubt.reason if pair.doubt else "close, but worded too differently to be sure"
    return Match(Verdict.UNSURE, score, reason, limit)


def _as_question(text: str) -> str:
    """Capitals and end marks sway the verifier, and say nothing of the meaning."""
    text = " ".join(text.lower().split() if text.isupper() else text.split()).rstrip(" ?.!")
    return f"{text[:1].upper()}{text[1:]}?"

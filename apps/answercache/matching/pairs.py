"""Is the answer to one question the answer to another?

Guards come first and can only lower the verdict. A learned model then scores what is left.
"""

import unicodedata

from apps.answercache.matching import features, forms, guards
from apps.answercache.matching.alignment import Alignment, align
from apps.answercache.matching.pair_model import is_calibrated, load_model
from apps.answercache.matching.verdicts import Match, Verdict
from apps.language.literals import signature
from apps.language.words import read_words
from apps.providers.query import Query

__all__ = ["Match", "Verdict", "candidate_floor", "compare"]

DEGENERATE = "the embedder gives different texts the same vector"
UNCALIBRATED = "this embedder has no calibration"
_LONGEST_ALIGNED = 800
_CALIBRATED_FLOOR = 0.65
_UNCALIBRATED_FLOOR = 0.7
_PLAIN_SIMILARITY = 0.8
_PLAIN_SCORE = 0.9
_IDENTICAL = 0.9999


def candidate_floor(embedder_id: str) -> float:
    """The cosine under which a cached question is not worth comparing."""
    return _CALIBRATED_FLOOR if is_calibrated(embedder_id) else _UNCALIBRATED_FLOOR


def compare(cached: Query, asked: Query, *, strictness: float = 0) -> Match:
    """`strictness`, from 0 to 1, moves the score needed for SAME from its calibrated value to 1."""
    if cached.vector is None or asked.vector is None:
        return Match(Verdict.DIFFERENT, 0, "the embedder gave no vector")
    cosine = float(cached.vector @ asked.vector)
    if cosine < candidate_floor(asked.embedder.id):
        return Match(Verdict.DIFFERENT, 0, "they are about different things")
    if signature(cached.text) != signature(asked.text):
        return Match(Verdict.DIFFERENT, 0, guards.OTHER_LITERALS)
    if not (is_readable(cached) and is_readable(asked)):
        return _compare_unread(cached.text, asked.text)
    if is_degenerate(cached.text, asked.text, cosine):
        return Match(Verdict.DIFFERENT, 0, DEGENERATE)
    return _compare_read(cached, asked, cosine, strictness)


def _compare_read(cached: Query, asked: Query, cosine: float, strictness: float) -> Match:
    alignment = align(cached.text, asked.text)
    if not all(side.words for side in alignment.sides):
        return Match(Verdict.DIFFERENT, 0, "one of them has no words")
    objection = guards.find_objection(alignment)
    if objection and objection.verdict is Verdict.DIFFERENT:
        return Match(Verdict.DIFFERENT, 0, objection.reason)
    measurements = measure(alignment, cached, asked) if is_calibrated(asked.embedder.id) else None
    if measurements is None:
        return Match(Verdict.UNSURE, min(cosine, 1), UNCALIBRATED)
    learned = load_model().probability(measurements)
    return _decide(max(learned, lowest_score(alignment, cosine)), objection, strictness)


def is_readable(query: Query) -> bool:
    return len(query.text) <= _LONGEST_ALIGNED and query.embedder.reads(query.text)


def is_degenerate(cached: str, asked: str, cosine: float) -> bool:
    """A working embedder never gives one vector to two different runs of letters."""
    return cosine > _IDENTICAL and _letters(cached) != _letters(asked)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.lower())))


def measure(alignment: Alignment, cached: Query, asked: Query) -> dict[str, float] | None:
    """None if the embedder cannot show its view of each word."""
    vectors = []
    for query, side in zip((cached, asked), alignment.sides, strict=True):
        tokens = query.embedder.token_vectors(query.text)
        if tokens is None or query.vector is None:
            return None
        vectors.append(features.word_vectors(query.text, side.words, tokens, query.vector))
    return features.measure(alignment, *vectors)


def lowest_score(alignment: Alignment, cosine: float) -> float:
    """A plain rewording is served even if a synonym or an opening phrase has moved its vector."""
    is_plain = cosine >= _PLAIN_SIMILARITY and forms.is_plain_rewording(alignment)
    return _PLAIN_SCORE if is_plain else 0


def _decide(score: float, objection: guards.Objection | None, strictness: float) -> Match:
    model = load_model()
    if score < model.unsure:
        return Match(
            Verdict.DIFFERENT, score, objection.reason if objection else "they differ too much"
        )
    if objection:
        return Match(Verdict.UNSURE, score, objection.reason)
    if score >= model.same + strictness * (1 - model.same):
        return Match(Verdict.SAME, score, "the same question in other words")
    return Match(Verdict.UNSURE, score, "close, but worded too differently to be sure")


def _compare_unread(cached: str, asked: str) -> Match:
    """The vectors say nothing here, so only a pair with the very same words reaches the judge."""
    reason = "too long for the matcher, or in a script that the embedder cannot read"
    one, other = (
        {word.key for word in read_words(text) if word.has_meaning} for text in (cached, asked)
    )
    return Match(Verdict.UNSURE if one == other else Verdict.DIFFERENT, 0, reason)

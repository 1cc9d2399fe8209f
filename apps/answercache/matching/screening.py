"""The cheap steps of comparing two questions. What they leave open goes to the verifier."""

import unicodedata
from dataclasses import dataclass, replace

from apps.answercache.matching import guards
from apps.answercache.matching.alignment import Alignment, align
from apps.answercache.matching.differences import is_plain_rewording
from apps.answercache.matching.guards import Objection
from apps.answercache.matching.typos import repaired
from apps.answercache.matching.verdicts import Match, Verdict
from apps.language.courtesies import without_courtesies
from apps.language.literals import signature
from apps.language.words import read_words
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

DEGENERATE = "the embedder gives different texts the same vector"
# On the default embedder's scale.
FLOOR = 0.55
_LONGEST_ALIGNED = 800
_IDENTICAL = 0.9999


@dataclass(frozen=True)
class Pair:
    """Two questions without their courtesies and typos."""

    cached: str
    asked: str
    # On the default embedder's scale.
    cosine: float
    alignment: Alignment
    doubt: Objection | None

    @property
    def is_plain(self) -> bool:
        return self.doubt is None and is_plain_rewording(self.alignment)


def screen(cached: Query, asked: Query) -> Match | Pair:
    if cached.gist is None or asked.gist is None:
        return Match(Verdict.DIFFERENT, 0, "the embedder gave no vector")
    raw = float(cached.gist @ asked.gist)
    cosine = float(scale_named(asked.embedder.id).standard(raw))
    if cosine < FLOOR:
        return Match(Verdict.DIFFERENT, 0, "they are about different things")
    one, other = without_courtesies(cached.text), without_courtesies(asked.text)
    if signature(one) != signature(other):
        return Match(Verdict.DIFFERENT, 0, guards.OTHER_LITERALS)
    if not (is_readable(cached) and is_readable(asked)):
        return _compare_unread(one, other)
    if is_degenerate(cached.plain_text, asked.plain_text, raw):
        return Match(Verdict.DIFFERENT, 0, DEGENERATE)
    pair = aligned(one, other, cosine)
    alignment = pair.alignment
    if not all(side.words for side in alignment.sides):
        return Match(Verdict.DIFFERENT, 0, "one of them has no words")
    objection = guards.find_objection(alignment)
    if objection and objection.verdict is Verdict.DIFFERENT:
        return Match(Verdict.DIFFERENT, 0, objection.reason)
    return replace(pair, doubt=objection)


def aligned(cached: str, asked: str, cosine: float) -> Pair:
    """Of two questions without their courtesies. No guard has seen it yet."""
    asked = repaired(asked, cached)
    cached = repaired(cached, asked)
    return Pair(cached, asked, min(cosine, 1), align(cached, asked), None)


def is_readable(query: Query) -> bool:
    return len(query.plain_text) <= _LONGEST_ALIGNED and query.embedder.reads(query.plain_text)


def is_degenerate(cached: str, asked: str, cosine: float) -> bool:
    """A working embedder never gives one vector to two different runs of letters."""
    return cosine > _IDENTICAL and _letters(cached) != _letters(asked)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.lower())))


def _compare_unread(cached: str, asked: str) -> Match:
    """The vectors say nothing here, so only a pair with the very same words reaches the judge."""
    reason = "too long for the matcher, or in a script that the embedder cannot read"
    one, other = (
        {word.key for word in read_words(text) if word.has_meaning} for text in (cached, asked)
    )
    return Match(Verdict.UNSURE if one == other else Verdict.DIFFERENT, 0, reason)

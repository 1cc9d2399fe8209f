"""Stops the FAQ's classifier from serving a question that only looks like an entry's."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from apps.answercache.matching import guards
from apps.answercache.matching.alignment import Alignment, align
from apps.answercache.matching.guards import Objection
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.matching.wording import Kind, read_words

_NEIGHBOURS_CHECKED = 4
_ESSENTIAL_SHARE = 0.85
_USUAL_SHARE = 0.6
# With this many phrasings, an entry has shown how widely its question is worded.
_WELL_COVERED = 15


def find_objection(question: str, phrasings: Sequence[str]) -> Objection | None:
    """`phrasings` are all those of one entry, the nearest to the question first."""
    usage = _usage(frozenset(phrasings))
    for phrasing in phrasings[:_NEIGHBOURS_CHECKED]:
        alignment = align(phrasing, question)
        if not _is_near_duplicate(alignment):
            continue
        if objection := _objection_to_near_duplicate(alignment, usage, len(phrasings)):
            return Objection(objection.verdict, f"beside “{phrasing}”, {objection.reason}")
        if not any(side.extra() for side in alignment.sides):
            return None
    return _objection_to_missing_subject(question, usage, len(phrasings))


@lru_cache(maxsize=256)
def _usage(phrasings: frozenset[str]) -> Counter[str]:
    """How many of an entry's phrasings hold each meaningful word."""
    return Counter(
        key
        for phrasing in phrasings
        for key in {word.key for word in read_words(phrasing) if word.has_meaning}
    )


def _is_near_duplicate(alignment: Alignment) -> bool:
    cached, asked = (len(side.extra()) for side in alignment.sides)
    return cached <= 1 and asked <= 2


def _objection_to_near_duplicate(
    alignment: Alignment, usage: Counter[str], count: int
) -> Objection | None:
    dropped, added = (side.extra() for side in alignment.sides)
    if reason := guards.reversed_direction(alignment):
        return Objection(Verdict.DIFFERENT, reason)
    if all(word.kind in {Kind.NEGATION, Kind.LIGHT} for word in dropped + added):
        if reason := guards.negation(alignment):
            return Objection(Verdict.DIFFERENT, reason)
        reason = guards.swapped_roles(alignment)
        return Objection(Verdict.UNSURE, reason) if reason else None
    # A word that the entry uses elsewhere is its author's own variation, and raises no doubt.
    new = [word for word in added if word.key not in usage and word.kind is not Kind.LIGHT]
    if not new:
        return None
    if reason := guards.first_reason(
        (guards.negation, guards.other_values, guards.opposites), alignment
    ):
        return Objection(Verdict.DIFFERENT, reason)
    if any(usage[word.key] >= _USUAL_SHARE * count for word in dropped) or (
        count < _WELL_COVERED and not dropped
    ):
        return Objection(Verdict.UNSURE, f"no phrasing has “{new[0].text}”")
    return None


def _objection_to_missing_subject(
    question: str, usage: Counter[str], count: int
) -> Objection | None:
    """The question drops a word that nearly every phrasing has, and brings one that none has."""
    words = {word.key: word for word in read_words(question) if word.has_meaning}
    essential = {key for key, uses in usage.items() if uses >= _ESSENTIAL_SHARE * count}
    new = [word for key, word in words.items() if key not in usage and word.kind is not Kind.LIGHT]
    if new and essential - words.keys():
        return Objection(
            Verdict.UNSURE, f"it has “{new[0].text}” and lacks a word that the phrasings share"
        )
    return None

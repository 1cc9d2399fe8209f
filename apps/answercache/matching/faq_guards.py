"""Stops the FAQ's classifier from serving a question that only looks like an entry's.

An entry's phrasings show which variation its author accepts, so these guards are looser than the
pair matcher's wherever the phrasings vouch for a difference.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from apps.answercache.matching import guards
from apps.answercache.matching.alignment import Alignment, align
from apps.answercache.matching.guards import Objection
from apps.answercache.matching.verdicts import Verdict
from apps.core.memo import Memo
from apps.language.literals import signature
from apps.language.words import Kind, Word, read_words

_NEIGHBOURS_CHECKED = 4
_ESSENTIAL_SHARE = 0.85
_USUAL_SHARE = 0.6
_MIXED_SHARE = 0.2
# With this many phrasings, an entry has shown how widely its question is worded.
_WELL_COVERED = 15
# With more words changed, a new order comes of a new construction.
_COPY_BUT_FOR = 2


@dataclass(frozen=True)
class _Usage:
    """How many phrasings an entry has, how many are negated, and how many hold each word."""

    count: int
    negated: int
    words: Counter[str]
    literals: frozenset[str]

    @property
    def is_either_way(self) -> bool:
        """As in "my card has not come" and "where is my card"."""
        fewer = min(self.negated, self.count - self.negated)
        return self.count >= _WELL_COVERED and fewer >= _MIXED_SHARE * self.count

    def in_share(self, share: float) -> set[str]:
        return {key for key, uses in self.words.items() if uses >= share * self.count}

    def first_new(self, words: Iterable[Word]) -> Word | None:
        weighty = (word for word in words if word.kind not in {Kind.GRAMMAR, Kind.LIGHT})
        return next((word for word in weighty if word.key not in self.words), None)


def find_objection(question: str, phrasings: Sequence[str]) -> Objection | None:
    """`phrasings` are all those of one entry, the nearest to the question first."""
    usage = _usages.get(frozenset(phrasings))
    # An entry whose phrasings hold no literal is about none in particular.
    if (asked := signature(question)) and usage.literals and asked not in usage.literals:
        return Objection(Verdict.DIFFERENT, guards.OTHER_LITERALS)
    for phrasing in phrasings[:_NEIGHBOURS_CHECKED]:
        alignment = align(phrasing, question)
        dropped, added = (side.extra() for side in alignment.sides)
        if len(dropped) > 1 or len(added) > 2:
            continue
        if objection := _to_the_sense(alignment, usage) or _to_a_new_word(alignment, usage):
            return replace(objection, reason=f"beside “{phrasing}”, {objection.reason}")
        if not dropped and not added:
            return None
    return _to_a_new_subject(question, usage)


def _usage(phrasings: frozenset[str]) -> _Usage:
    readings = [read_words(phrasing) for phrasing in phrasings]
    keys = ({word.key for word in words if word.has_meaning} for words in readings)
    return _Usage(
        count=len(readings),
        negated=sum(any(word.kind is Kind.NEGATION for word in words) for words in readings),
        words=Counter(key for distinct in keys for key in distinct),
        literals=frozenset(filter(None, map(signature, phrasings))),
    )


_usages: Memo[frozenset[str], _Usage] = Memo(lambda texts, _: _usage(texts), room=lambda: 256)


def _to_the_sense(alignment: Alignment, usage: _Usage) -> Objection | None:
    """The same words, turned round or negated."""
    if reason := guards.reversed_direction(alignment):
        return Objection(Verdict.DIFFERENT, reason)
    if not usage.is_either_way and (reason := guards.negation(alignment)):
        return Objection(Verdict.DIFFERENT, reason, is_weak=usage.count >= _WELL_COVERED)
    if any(side.extra(Kind.CONTENT) for side in alignment.sides):
        return None
    if usage.count >= _WELL_COVERED and alignment.most_unpaired > _COPY_BUT_FOR:
        return None
    reason = guards.swapped_roles(alignment)
    return Objection(Verdict.UNSURE, reason) if reason else None


def _to_a_new_word(alignment: Alignment, usage: _Usage) -> Objection | None:
    new = usage.first_new(alignment.asked.extra())
    if new is None:
        return None
    if reason := guards.other_values(alignment) or guards.opposites(alignment):
        return Objection(Verdict.DIFFERENT, reason)
    dropped = {word.key for word in alignment.cached.extra()}
    narrows = not dropped and usage.count < _WELL_COVERED
    if narrows or dropped & usage.in_share(_USUAL_SHARE):
        return Objection(Verdict.UNSURE, f"no phrasing has “{new.text}”", is_weak=True)
    return None


def _to_a_new_subject(question: str, usage: _Usage) -> Objection | None:
    """The question drops a word that nearly every phrasing has, and brings one that none has."""
    words = read_words(question)
    new = usage.first_new(words)
    if new and usage.in_share(_ESSENTIAL_SHARE) - {word.key for word in words}:
        reason = f"it has “{new.text}”, and lacks the phrasings' subject"
        return Objection(Verdict.UNSURE, reason, is_weak=True)
    return None

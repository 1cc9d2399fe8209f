"""Whether an answer still stands after an edit of the passage that it cites.

The answer was accepted against the old text, so only the sentences that went or came are read.
Whatever cannot be shown to be harmless is unclear.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from apps.answercache.models import Finding
from apps.encyclopedia.integrity.claims import Claim, claims_in, is_substance, substance_of
from apps.encyclopedia.integrity.sources import Sentence, Source
from apps.language.spelling import is_english
from apps.language.words import Kind, Word, read_words
from apps.providers import registry
from apps.providers.verifier.model import Verifier

_ENTAILED, _CONTRADICTED = 0.8, 0.9
# The verifier needs about a tenth of a second for each reading.
_MOST_SENTENCES_CHANGED = 20
_SHARED_BY_A_REWORDING = 0.3
_RESTRICTING = {
    *("unless", "except", "only", "if", "provided", "however"),
    *("but", "until", "instead", "excluding", "without", "when"),
}
# What is said with these may replace what stands beside it.
_UPDATING = {"now", "longer", "new", "change", "changes", "changed", "update", "updated"}


@dataclass(frozen=True)
class Result:
    finding: Finding
    reason: str = ""

    @property
    def holds(self) -> bool:
        return self.finding == Finding.HOLDS


def compare(*, question: str, answer: str, old: str, new: str) -> Result:
    edit = _Edit(question, claims_in(answer), Source(old), Source(new))
    if edit.is_reordered():
        return Result(Finding.UNCLEAR, "the new text is in another order")
    if not (edit.removed or edit.added):
        return Result(Finding.HOLDS)
    if lost := edit.lost_figure():
        return Result(Finding.CONTRADICTED, f"the new text no longer has “{lost.text}”")
    verifier = registry.verifier() if is_english(f"{answer}\n{new}") else None
    if verifier is None or len(edit.removed) + len(edit.added) > _MOST_SENTENCES_CHANGED:
        return Result(Finding.UNCLEAR, "the change could not be checked")
    return edit.read_with(verifier)


@dataclass(frozen=True)
class _Edit:
    question: str
    claims: Sequence[Claim]
    old: Source
    new: Source

    @cached_property
    def removed(self) -> list[Sentence]:
        return _only_in(self.old, self.new)

    @cached_property
    def added(self) -> list[Sentence]:
        return _only_in(self.new, self.old)

    @cached_property
    def told(self) -> set[str]:
        return {key for claim in self.claims for key in substance_of(claim.words)}

    @cached_property
    def subject(self) -> set[str]:
        return self.told | substance_of(read_words(self.question))

    @cached_property
    def relied_on(self) -> set[int]:
        """The places of the old sentences that the entry draws on. All, if none can be told."""
        wanted = [substance_of(claim.words) for claim in self.claims] + [self.subject]
        places = {each.place for keys in wanted for each in _covering(keys, self.old)}
        return places or {each.place for each in self.old.sentences}

    def is_reordered(self) -> bool:
        """Steps may have changed places, or a value its label."""
        old, new = ([*dict.fromkeys(map(_spelt, it.sentences))] for it in (self.old, self.new))
        return [each for each in old if each in new] != [each for each in new if each in old]

    def lost_figure(self) -> Word | None:
        had = (word for each in self.removed for word in each.words if _is_figure(word))
        return next((it for it in had if it.key in self.told and not self.new.has(it.key)), None)

    def read_with(self, verifier: Verifier) -> Result:
        accounted: list[Sentence] = []
        for was in self.removed:
            now, is_relied_on = self._in_place_of(was), was.place in self.relied_on
            if is_relied_on and not self._still_says(was, now, verifier):
                return self._failure(was, now, verifier)
            if is_relied_on or not self._gained(was, now) & self.subject:
                accounted += now
        for each in self.added:
            if each not in accounted and self._may_qualify(each, verifier):
                return Result(Finding.UNCLEAR, f"the new text adds “{each.text}”")
        return Result(Finding.HOLDS)

    def _in_place_of(self, was: Sentence) -> list[Sentence]:
        """The new sentences that took over its words."""
        found, lacking = [], set(was.substance)
        for each in sorted(self.added, key=lambda each: -len(each.substance & was.substance)):
            if len(each.substance & lacking) >= max(
                _SHARED_BY_A_REWORDING * len(each.substance), 1
            ):
                found.append(each)
                lacking -= each.substance
        return sorted(found, key=lambda each: each.place)

    def _gained(self, was: Sentence, now: Sequence[Sentence]) -> set[str]:
        return {key for each in now for key in each.substance} - was.substance

    def _still_says(self, was: Sentence, now: Sequence[Sentence], verifier: Verifier) -> bool:
        before, after = was.words, [word for each in now for word in each.words]
        if not now or _negations(before) != _negations(after):
            return False
        if _restrictions(after) > _restrictions(before):
            return False
        if self._figures_told(before) != self._figures_told(after):
            return False
        # The verifier can overlook a changed unit amid much that agrees.
        lost = _quantities(before) - _quantities(after)
        if any(lost & _quantities(claim.words) for claim in self.claims):
            return False
        there, back = verifier.both_ways(" ".join(each.text for each in now), was.text)
        is_reworded = min(there.entailment, back.entailment) >= _ENTAILED
        if is_reworded and _figures(before) == _figures(after):
            return True
        return self._swaps_only_other_figures(before, after)

    def _figures_told(self, words: Sequence[Word]) -> list[str]:
        return [word.key for word in words if _is_figure(word) and word.key in self.told]

    def _swaps_only_other_figures(self, before: Sequence[Word], after: Sequence[Word]) -> bool:
        """Such as another column of the same row. An answer with no figure may rest on any."""
        steps = SequenceMatcher(a=[it.key for it in before], b=[it.key for it in after])
        swapped = [
            word
            for kind, start, end, new_start, new_end in steps.get_opcodes()
            if kind != "equal"
            for word in (*before[start:end], *after[new_start:new_end])
        ]
        is_elsewhere = all(_is_figure(word) and word.key not in self.subject for word in swapped)
        return is_elsewhere and len(before) == len(after) and bool(self._figures_told(before))

    def _failure(self, was: Sentence, now: Sequence[Sentence], verifier: Verifier) -> Result:
        if not now:
            return Result(Finding.CONTRADICTED, f"the new text no longer says “{was.text}”")
        text = " ".join(each.text for each in now)
        # The judge may still clear a rewording, but not one that the verifier denies outright.
        is_denied = verifier.both_ways(text, was.text)[0].contradiction >= _CONTRADICTED
        finding = Finding.CONTRADICTED if is_denied else Finding.UNCLEAR
        return Result(finding, f"the new text says “{text}”")

    def _may_qualify(self, added: Sentence, verifier: Verifier) -> bool:
        """Anything new on the entry's own subject may be an exception to it."""
        content = {word.key for word in added.words if word.kind is Kind.CONTENT}
        if content & self.subject or any(word.text in _UPDATING for word in added.words):
            return True
        if _restrictions(added.words) or _negations(added.words):
            return True
        has_figures = any(_figures(claim.words) for claim in self.claims) and _figures(added.words)
        return bool(has_figures) or any(
            verifier.infer(added.text, claim.text).contradiction >= _CONTRADICTED
            for claim in self.claims[:_MOST_SENTENCES_CHANGED]
        )


def _only_in(source: Source, other: Source) -> list[Sentence]:
    known = {_spelt(each) for each in other.sentences}
    return [each for each in source.sentences if _spelt(each) not in known]


def _spelt(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.key if _is_figure(word) else word.text for word in sentence.words)


def _covering(keys: set[str], source: Source) -> list[Sentence]:
    """The best sentence for these words, and each that adds one of them."""
    found, lacking = [], set(keys)
    for each in source.nearest(keys):
        if each.substance & lacking:
            found.append(each)
            lacking -= each.substance
    return found


def _is_figure(word: Word) -> bool:
    return word.kind in {Kind.NUMBER, Kind.DATE} and is_substance(word)


def _figures(words: Sequence[Word]) -> list[str]:
    return sorted(word.key for word in words if _is_figure(word))


def _quantities(words: Sequence[Word]) -> set[tuple[str, str]]:
    """Each figure with what it counts, as in "30 days"."""
    return {(a.key, b.key) for a, b in pairwise(words) if _is_figure(a) and is_substance(b)}


def _negations(words: Sequence[Word]) -> int:
    return sum(word.kind is Kind.NEGATION for word in words)


def _restrictions(words: Sequence[Word]) -> int:
    return sum(word.text in _RESTRICTING for word in words)

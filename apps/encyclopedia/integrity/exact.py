"""Checks of names, numbers and quotations, for the errors that the verifier overlooks."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from apps.encyclopedia.integrity.claims import is_substance, substance_of
from apps.encyclopedia.integrity.sources import CLAUSE_END, Source, keys_of
from apps.language.lexicon import ASKS_FOR
from apps.language.words import Kind, Word, Words, read_words

_PHRASE_END = re.compile(r"[,;]\s")
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_ASKING_WHEN = ASKS_FOR["when"] | {"when", "often"}
_SELDOM_FIGURES = {"one", "once", "first"}
# This many copied words beside a gap make it a quotation with something changed.
_COPIED = 2
_COMPANY = 2
_LONGEST_NAME = 4


def is_fact(word: Word) -> bool:
    is_figure = word.kind in {Kind.NUMBER, Kind.DATE} and word.text not in _SELDOM_FIGURES
    return word.is_name or is_figure


def misplaces_a_fact(claim: Words, source: Source, asked: set[str]) -> bool:
    """A name or number must stand in the source among other words of the claim or the question."""
    facts = {
        word.key for word in claim if is_fact(word) and not (word.is_name and word.key in asked)
    }
    context = substance_of(claim) | asked
    return not all(_is_placed(fact, context - {fact}, source) for fact in facts)


def _is_placed(fact: str, context: set[str], source: Source) -> bool:
    wanted = min(_COMPANY, len(context) // 2)
    return any(
        len(context & source.around(sentence)) >= wanted
        for sentence in source.sentences
        if fact in sentence.keys
    )


def splices_a_name(claim: Words, source: Source, asked: set[str]) -> bool:
    """Two parts of a name, such as "Cloud Registry", that the source has only in other names."""
    known = [pair for sentence in source.sentences for pair in _name_pairs(sentence.words)]
    for first, second in _name_pairs(claim):
        is_new = (first, second) not in known and not {first, second} <= asked
        has_other_partners = any(first == one or second == other for one, other in known)
        if is_new and has_other_partners and not _stand_together(first, second, source):
            return True
    return False


def _name_pairs(words: Words) -> list[tuple[str, str]]:
    return [
        (one.key, other.key)
        for one, other in pairwise(words)
        if one.is_name and other.is_name and other.start == one.end + 1
    ]


def _stand_together(first: str, second: str, source: Source) -> bool:
    """With a middle name left out, or in another order."""
    return first != second and any(
        {first, second} <= set(sentence.keys[start : start + _LONGEST_NAME])
        for sentence in source.sentences
        for start in range(len(sentence.keys))
    )


def has_a_stray_word(told: set[str], premise: set[str], source: Source) -> bool:
    """One that the source has only elsewhere. "Month" is not stray beside "monthly"."""
    return any(source.has(key) and not any(it.startswith(key) for it in premise) for key in told)


def dates_something_else(reply: Words, question: Words) -> bool:
    """A date answers only a question about time."""
    is_date = any(word.kind is Kind.DATE or _YEAR.fullmatch(word.text) for word in reply)
    return is_date and not any(word.key in _ASKING_WHEN for word in question)


def spliced_words(claim: str, source: Source) -> list[Word]:
    """What a quotation has in place of its source's words, and the source says of other things."""
    parts = {*CLAUSE_END.split(claim), *_PHRASE_END.split(claim)}
    return [word for part in parts for word in _spliced_in(read_words(part), source)]


def _spliced_in(words: Words, source: Source) -> list[Word]:
    sentence, keys = source.nearest(substance_of(words))[0], keys_of(words)
    steps = SequenceMatcher(None, keys, sentence.keys, autojunk=False).get_opcodes()
    found: list[Word] = []
    for at, (_, start, end, old_start, old_end) in enumerate(steps):
        beside = steps[max(at - 1, 0) : at + 2]
        copied = sum(last - first for kind, first, last, *_ in beside if kind == "equal")
        taken = substance_of(sentence.words[old_start:old_end])
        put = [word for word in words[start:end] if is_substance(word) and word.key not in taken]
        if put and taken and copied >= _COPIED and source.has_run(keys[start:end]):
            found += put
    return found

"""English spelling: which words are real, and which are slips of the keyboard."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from apps.language.keywords import is_foreign

if TYPE_CHECKING:
    from spellchecker import SpellChecker

# A word that stands alone, and so is no part of a path, an address or an identifier.
PLAIN_WORD = re.compile(r"(?<![\w'’/.@$#\\`-])[A-Za-z][a-z]{2,23}(?![\w'’/(@`-]|\.\w)")
_LETTERS = re.compile(r"(?<!\w)[^\W\d_]{2,}(?!\w)")
_BRITISH = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w{3}[iy])s(?=(?:e[dsr]?|ing|ations?|able)$)", "z"),
        (r"(?<=\w{3})our(?=(?:s|ed|ing|ites?|abl[ey]|ful|hoods?)?$)", "or"),
        (r"(?<=\w\w[bt])re(?=s?$)", "er"),
        (r"(?<=\w{4})ogue(?=s?$)", "og"),
        (r"(?<=\w{3}[aeo])ll(?=(?:ed|ing|ers?|ments?)?$)", "l"),
        (r"(?<=\w{3})ence(?=s?$)", "ense"),
        (r"(?<=\w)[ao]e(?=\w{3})", "e"),
        (r"(?<=sul)ph", "f"),
    )
]
_KNOWN_SHARE = 0.5
_SHORTEST_GUESSED = 4
_MOST_GUESSES = 4
_SHORT_TERM = 5


@cache
def dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)


def american(word: str) -> str:
    """The form that a word's British and American spellings share."""
    for british, replacement in _BRITISH:
        word = british.sub(replacement, word)
    return word


def is_word(word: str) -> bool:
    return word.lower() in dictionary() or american(word.lower()) in dictionary()


def is_english(text: str) -> bool:
    """Names and technical terms are in no dictionary, so half of the words are enough."""
    found = _LETTERS.findall(text)
    common = [word for word in found if word.islower()] or found
    known = sum(map(is_word, common))
    return known >= _KNOWN_SHARE * len(common) and not is_foreign(text)


def _is_slip(typed: str, meant: str) -> bool:
    """Two neighbours swapped, or a letter doubled or not. Real names seldom differ so."""
    start, one, other = _difference(typed, meant)
    if len(one) == len(other) == 2:
        return one == other[::-1] and len(meant) > 2
    extra = one + other
    return len(extra) == 1 and start.endswith(extra) and len(meant) >= _SHORTEST_GUESSED


def _is_one_letter_off(typed: str, meant: str) -> bool:
    """But not by the first letter or an added last one, which make new words: async, printf."""
    start, one, other = _difference(typed, meant)
    is_near = max(len(one), len(other)) == 1 and len(meant) >= _SHORTEST_GUESSED
    return is_near and bool(start) and not typed.startswith(meant)


def is_typo(typed: str, meant: str, is_term: Callable[[str], bool]) -> bool:
    """`typed` is in no dictionary. `is_term` knows the real words that dictionaries lack."""
    word = typed.lower()
    if _is_slip(word, meant):
        return is_word(meant) or not is_term(word)
    is_near = typed.islower() and _is_one_letter_off(word, meant)
    return is_near and is_word(meant) and not is_term(word)


def look_alike(one: str, other: str) -> bool:
    """Long words that differ by a few letters, and not just in their ending."""
    start, own, theirs = _difference(one, other)
    shared_end = len(one) - len(start) - len(own)
    return len(start) >= 3 and shared_end >= 2 and max(len(own), len(theirs)) <= 3


def respelt(text: str, is_term: Callable[[str], bool]) -> str:
    """With a guess for each unknown word. Good for finding candidates, and never for deciding."""
    unknown = {word for word in PLAIN_WORD.findall(text) if not is_word(word)}
    # A short term is one slip from many words: app, pap.
    unknown -= {word for word in unknown if len(word) <= _SHORT_TERM and is_term(word)}
    if not 0 < len(unknown) <= _MOST_GUESSES or not is_english(text):
        return text
    guesses = {
        word: next((each for each in _neighbours(word) if is_typo(word, each, is_term)), word)
        for word in unknown
    }
    return PLAIN_WORD.sub(lambda word: guesses.get(word[0], word[0]), text)


@lru_cache(maxsize=2000)
def _neighbours(word: str) -> list[str]:
    """The words within one edit, likeliest first."""
    known, typed = dictionary(), word.lower()
    near = filter(str.isalpha, known.candidates(typed) or ())
    return sorted(near, key=lambda each: (not _is_slip(typed, each), -known[each], each))


def _difference(one: str, other: str) -> tuple[str, str, str]:
    """The start that they share, and what is left of each without their shared end."""
    start = _shared_start(one, other)
    one, other = one[len(start) :], other[len(start) :]
    end = len(_shared_start(one[::-1], other[::-1]))
    return start, one[: len(one) - end], other[: len(other) - end]


def _shared_start(one: str, other: str) -> str:
    shared = takewhile(lambda both: both[0] == both[1], zip(one, other, strict=False))
    return one[: len(list(shared))]

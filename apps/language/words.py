"""Reads a text word by word, each with its kind and the key that it is compared by."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from apps.language import lexicon
from apps.language.stop_words import GRAMMAR

# Unlike a search term, a word keeps its sign, apostrophe or symbol: -5 is not 5.
_TOKEN = re.compile(
    r"""
      (?:(?<![\w)-])-)?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*(?:st|nd|rd|th)?(?![^\W\d]+\d)  # -1,250.5
    | [^\W_]+(?:'[^\W_]+)?(?:\+\+|[+\#](?!\w))?                                  # don't, c++, c#
    | (?<![\w.])\.[^\W\d_]+                                                      # .net
    | (?<=\d)\ ?[-/]\ ?(?=\d) | (?<=[\d)])! | !(?==) | (?<![\w-])--?[^\W\d_]+    # 5 - 3, 5!, -f
    | [^\w\s.,;:?!'"`()\[\]{}\-/‐-―“”«»¿¡…。、]                                  # any other symbol
    """,
    re.VERBOSE,
)
_SUFFIXES = {"s": "'s", "re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am"}
_NEGATED = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should|must)n'?t|(can)not"
)
_IS_CONTRACTED = re.compile(r"(what|who|where|when|why|how|that|there)'?s|(it|he|she)'s")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_LONGEST_PHRASE = max(map(len, lexicon.PHRASES))
_PHRASE_OPENERS = frozenset(run[0] for run in lexicon.PHRASES)
_APOSTROPHES = str.maketrans("’‘´−", "'''-")


class Kind(Enum):
    GRAMMAR = auto()
    LIGHT = auto()
    CONTENT = auto()
    NUMBER = auto()
    DATE = auto()
    NEGATION = auto()
    SYMBOL = auto()


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    key: str
    kind: Kind
    start: int
    end: int
    is_name: bool = False

    @property
    def has_meaning(self) -> bool:
        return self.kind is not Kind.GRAMMAR


Words = tuple[Word, ...]


def fold(text: str) -> str:
    """The text that a word's `start` and `end` point into, but for its case."""
    return unicodedata.normalize("NFC", text.translate(_APOSTROPHES))


@lru_cache(maxsize=512)
def read_words(question: str) -> Words:
    text = fold(question)
    is_cased = not (text.isupper() or text.istitle())
    words = [
        word
        for token in _TOKEN.finditer(text)
        for word in _words_of(token, is_name=is_cased and _is_capitalised_midway(token))
    ]
    return tuple(_with_phrases_read(words))


def text_at(words: Words, position: int) -> str:
    return words[position].text if 0 <= position < len(words) else ""


def _is_capitalised_midway(token: re.Match[str]) -> bool:
    before = token.string[max(token.start() - 3, 0) : token.start()].rstrip()
    return token[0][0].isupper() and bool(before) and before[-1] not in ".?!:"


def _words_of(token: re.Match[str], *, is_name: bool) -> Iterator[Word]:
    for part in _expanded(token[0].strip().lower()):
        word = _word(part, *token.span())
        if is_name and word.has_meaning:
            word = replace(word, is_name=True)
        elif is_name and _is_label(token[0]):
            key = lexicon.key_of("usa") if part == "us" else part.upper()
            word = replace(word, kind=Kind.CONTENT, key=key, is_name=True)
        yield word


def _is_label(token: str) -> bool:
    """Plan A, the IT desk and May are not the article, the pronoun and the verb."""
    return token in {"A", "IT", "US", "WHO", "OR", "IN", "AM", "May", "Will"}


def _expanded(token: str) -> list[str]:
    if negated := _NEGATED.fullmatch(token):
        verb = negated[1] or negated[2]
        return [{"ca": "can", "wo": "will"}.get(verb, verb), "not"]
    if contracted := _IS_CONTRACTED.fullmatch(token):
        return [contracted[1] or contracted[2], "is"]
    head, _, suffix = token.partition("'")
    return [head, _SUFFIXES[suffix]] if suffix in _SUFFIXES else [token.replace("'", "")]


def _word(text: str, start: int, end: int) -> Word:
    kind = _kind_of(text)
    if kind is Kind.NUMBER:
        return Word(text, _number_key(text), kind, start, end)
    key = lexicon.key_of(text) if kind in {Kind.CONTENT, Kind.LIGHT} else text
    return Word(text, key, kind, start, end)


def _kind_of(text: str) -> Kind:
    if text in GRAMMAR:
        return Kind.GRAMMAR
    if text in lexicon.NEGATIONS:
        return Kind.NEGATION
    if text in lexicon.NUMBER_WORDS or text in lexicon.AMOUNTS or any(map(str.isdigit, text)):
        return Kind.NUMBER
    if text in lexicon.CALENDAR:
        return Kind.DATE
    if not text.isalpha():
        return Kind.SYMBOL
    return Kind.LIGHT if lexicon.key_of(text) in lexicon.LIGHT else Kind.CONTENT


def _number_key(text: str) -> str:
    if _THOUSANDS.fullmatch(text):
        return text.replace(",", "")
    return lexicon.NUMBER_WORDS.get(text) or re.sub(r"(?<=\d)(st|nd|rd)$", "th", text)


def _with_phrases_read(words: list[Word]) -> Iterator[Word]:
    position, is_at_start = 0, True
    while position < len(words):
        length, reading = _phrase_at(words[position : position + _LONGEST_PHRASE], is_at_start)
        if length:
            span = words[position].start, words[position + length - 1].end
            is_name = words[position + length - 1].is_name
            for text in reading:
                word = _word(text, *span)
                yield replace(word, is_name=is_name and word.has_meaning)
        else:
            yield words[position]
        is_at_start = is_at_start and bool(length) and not reading
        position += length or 1


def _phrase_at(words: list[Word], is_at_start: bool) -> tuple[int, tuple[str, ...]]:
    """The length and reading of the longest known phrase that `words` open with."""
    if is_at_start or words[0].text in _PHRASE_OPENERS:
        for length in range(len(words), 0, -1):
            run = tuple(word.text for word in words[:length])
            for phrase in (("^", *run), run) if is_at_start else (run,):
                if phrase in lexicon.PHRASES:
                    return length, lexicon.PHRASES[phrase]
    return 0, ()

"""Reads a source for the answer to a question, and gives each of its phrases a chance of being it.

The weights are rounded from `benchmarks.integrity --fit`, which reads the tuning articles.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, takewhile

import numpy as np

from apps.encyclopedia.integrity.asking import Blank, Sort, sort_of
from apps.encyclopedia.integrity.claims import is_substance
from apps.encyclopedia.integrity.comparison import Source, keys_of, substance_of
from apps.language.words import Word, Words

WEIGHTS = {
    "shared_words": 7.0,
    "shared_before": 3.5,
    "shared_pairs": 2.1,
    "sentence_length": -1.0,
    "right_figure": 5.0,
    "other_figure": 1.2,
    "right_name": 4.7,
    "possible_name": 1.4,
    "phrase_length": 0.7,
    "nearness": 2.2,
    "nearest": 1.5,
    "before_the_head": 1.7,
    "after_the_head": 1.1,
    "after_the_ending": 0.6,
    "after_the_opening": 1.8,
    "is_named": 0.4,
    "closes": 0.7,
}

_JOINING = {"and", "but", "or", "while", "whereas"}
_NAMING = {"called", "known", "named", "termed", "as"}
# In words: how far a question's word bears on a phrase, and how much a break adds to a distance.
_REACH = 5
_BREAK = 2
_GRAMMAR = 0.4


@dataclass(frozen=True)
class Phrase:
    """A run of words of one sort, none of them the question's."""

    sentence: int
    start: int
    words: Words

    @property
    def end(self) -> int:
        return self.start + len(self.words)


def chances(source: Source, blank: Blank) -> dict[Phrase, float]:
    """They sum to 1."""
    found = evidence(source, blank)
    odds = np.exp([sum(WEIGHTS[name] * row[name] for name in row) for row in found.values()])
    return dict(zip(found, (odds / odds.sum()).tolist(), strict=True))


def evidence(source: Source, blank: Blank) -> dict[Phrase, dict[str, float]]:
    worth = _worth(source, blank)
    found = {}
    for number, sentence in enumerate(source.sentences):
        shared, places = _of_sentence(source, number, blank, worth), _places(sentence)
        for phrase in _phrases(number, sentence, worth):
            found[phrase] = {
                **shared,
                **_of_sort(phrase, blank),
                **_of_distance(phrase, sentence, places, worth),
                **_of_neighbours(phrase, sentence, blank),
            }
    return found


def _worth(source: Source, blank: Blank) -> dict[str, float]:
    """The question's words, summing to 1. One that few sentences hold counts for more."""
    asked = keys_of(substance_of(blank.before + blank.after))
    rarity = {key: 1 / math.sqrt(sum(key in keys for keys in source.keys) or 1) for key in asked}
    return {key: value / sum(rarity.values()) for key, value in rarity.items()}


def _phrases(number: int, sentence: Words, asked: Mapping[str, float]) -> Iterator[Phrase]:
    def sort(word: Word) -> Sort | None:
        return sort_of(word) if is_substance(word) and word.key not in asked else None

    start = 0
    for kind, run in groupby(sentence, sort):
        words = tuple(run)
        if kind:
            yield Phrase(number, start, words)
        start += len(words)


def _of_sentence(
    source: Source, number: int, blank: Blank, worth: Mapping[str, float]
) -> dict[str, float]:
    keys, earlier = source.keys[number], source.keys[number - 1] if number else set()
    asked = _pairs(blank.before + blank.after)
    return {
        "shared_words": sum(value for key, value in worth.items() if key in keys),
        "shared_before": sum(v for key, v in worth.items() if key in earlier and key not in keys),
        "shared_pairs": len(asked & _pairs(source.sentences[number])) / (len(asked) or 1),
        "sentence_length": math.log(1 + len(keys)),
    }


def _pairs(words: Words) -> set[tuple[str, str]]:
    return {(a.key, b.key) for a, b in pairwise(words) if a.has_meaning or b.has_meaning}


def _of_sort(phrase: Phrase, blank: Blank) -> dict[str, float]:
    sort, is_figure = sort_of(phrase.words[0]), {Sort.AMOUNT, Sort.TIME}.__contains__
    return {
        "right_figure": sort is blank.sort and is_figure(sort),
        "other_figure": sort is not blank.sort and is_figure(sort) and is_figure(blank.sort),
        "right_name": sort is Sort.NAME and blank.sort is Sort.NAME,
        "possible_name": sort is Sort.NAME and blank.sort is None,
        "phrase_length": math.log(len(phrase.words)),
    }


def _places(sentence: Words) -> list[float]:
    """Each word's place, where grammar takes little room and a comma or an "and" takes much."""
    steps = (_step(last, word) for last, word in pairwise(sentence))
    return list(accumulate(steps, initial=0.0))


def _step(last: Word, word: Word) -> float:
    breaks = (word.text in _JOINING) + (word.start > last.end + 1)
    return (1 if word.has_meaning else _GRAMMAR) + _BREAK * breaks


def _of_distance(
    phrase: Phrase, sentence: Words, places: list[float], worth: Mapping[str, float]
) -> dict[str, float]:
    start, end = places[phrase.start], places[phrase.end - 1]
    gaps: dict[str, float] = {}
    for place, word in zip(places, sentence, strict=True):
        if word.key in worth:
            gaps[word.key] = min(gaps.get(word.key, math.inf), max(start - place, place - end))
    return {
        "nearness": sum(worth[key] * math.exp(-gap / _REACH) for key, gap in gaps.items()),
        "nearest": math.exp(-min(gaps.values(), default=math.inf) / _REACH),
    }


def _of_neighbours(phrase: Phrase, sentence: Words, blank: Blank) -> dict[str, float]:
    left = _within_clause(sentence[: phrase.start][::-1])
    right = _within_clause(sentence[phrase.end :])
    ending = (blank.before + blank.after)[-1:]
    return {
        "before_the_head": bool(blank.head & keys_of(right[:2])),
        "after_the_head": bool(blank.head & keys_of(left)),
        "after_the_ending": bool(keys_of(ending) & keys_of(left)),
        "after_the_opening": bool(keys_of(blank.before[-1:]) & keys_of(left)),
        "is_named": any(word.text in _NAMING for word in left),
        "closes": phrase.end == len(sentence),
    }


def _within_clause(words: Words) -> Words:
    return tuple(takewhile(lambda word: word.text not in _JOINING, words[:3]))

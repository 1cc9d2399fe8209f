"""The word lists of `data/lexicon.toml`, and the key by which two words count as one."""

import re
import tomllib
from functools import lru_cache
from itertools import product

from apps.language.spelling import american
from apps.language.stop_words import DATA
from apps.language.terms import stem

_LISTS = tomllib.loads((DATA / "lexicon.toml").read_text(encoding="utf-8"))

# Endings that keep a word's sense. The stemmer also drops ones that do not: import(ant), manag(er).
_INFLECTION = re.compile(r"(?:at(?:e[ds]?|ings?|ions?)|e?ments?|ings?|ly|e?[ds]|e)$")


def _uninflected(word: str) -> str:
    word = american(word)
    root = stem(word)
    kept = next((at for at, letter in enumerate(root) if word[at : at + 1] != letter), len(root))
    ending = _INFLECTION.sub("", word[kept:])
    # A single letter left over is spelling: stop(p)ed, carr(y).
    return root if len(ending) < 2 else f"{root}-{ending}"


def _groups(name: str) -> list[list[str]]:
    return [group.split("/") for group in _LISTS[name].split()]


_SAME_WORDS = {
    _uninflected(word): _uninflected(group[0]) for group in _groups("same_words") for word in group
}


@lru_cache(maxsize=20_000)
def key_of(word: str) -> str:
    """The form that a word shares with its inflections and other spellings."""
    root = _uninflected(word)
    return _SAME_WORDS.get(root, root)


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


PREPOSITIONS = frozenset(_LISTS["prepositions"].split())
NEGATIONS = frozenset(_LISTS["negations"].split())
AMOUNTS = frozenset(_LISTS["amounts"].split())
CALENDAR = frozenset(_LISTS["calendar"].split())
TIMELESS = _keys(_LISTS["timeless"])
LIGHT = _keys(_LISTS["light"])
ASKS_FOR = {kind: _keys(nouns) for kind, nouns in _LISTS["asks_for"].items()}
NUMBER_WORDS = {word: str(value) for value, word in enumerate(_LISTS["cardinals"].split())} | {
    word: f"{value}th" for value, word in enumerate(_LISTS["ordinals"].split())
}
PHRASES = {
    run: tuple(reading.split())
    for pattern, reading in _LISTS["phrases"].items()
    for run in product(*(part.split("|") for part in pattern.replace("^", "^ ").split()))
}

IDLE_PARTICLES = frozenset((key_of(verb), particle) for verb, particle in _groups("idle_particles"))

_OPPOSITES = frozenset(_keys(" ".join(pair)) for pair in _groups("opposites"))
_OPPOSITE_PREFIXES = tuple(_LISTS["opposite_prefixes"].split())


def are_opposites(one: str, other: str) -> bool:
    keys = key_of(one), key_of(other)
    return frozenset(keys) in _OPPOSITES or _reverses(one, other) or _reverses(other, one)


def _reverses(word: str, base: str) -> bool:
    return len(base) > 2 and any(
        word.startswith(prefix) and key_of(word.removeprefix(prefix)) == key_of(base)
        for prefix in _OPPOSITE_PREFIXES
    )

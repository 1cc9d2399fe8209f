"""How two questions differ in their words. Each kind has its own threshold for the verifier."""

from enum import StrEnum
from itertools import pairwise

from apps.answercache.matching import forms
from apps.answercache.matching.alignment import Alignment, Side
from apps.language.words import Kind

_ARTICLES = {"a", "an", "the", "please", "exactly"}
_ANYONE = {"i", "you", "we", "my", "your", "our"}
_PLAIN_FORMS = {"which": "what", "are": "is", "does": "do", "were": "was", "has": "have"}
# In longer text the verifier overlooks a word that has moved.
_MOST_WORDS_REORDERED = 8
_SHORTEST_PHRASE = 4
_MANY_WORDS = 5


class Difference(StrEnum):
    GRAMMAR = "grammar"
    LIGHT_WORDS = "light words"
    ADDITION = "addition"
    SUBSTITUTION = "substitution"
    REWORDING = "rewording"
    OTHER_FORM = "other form"
    LONG_REORDERING = "long reordering"


class Overlap(StrEnum):
    """The more two questions share, the likelier the verifier is to overlook what they do not."""

    LITTLE = "little"
    A_PHRASE = "a phrase"
    MUCH = "much"


def difference_of(alignment: Alignment) -> Difference:
    if _is_long_and_reordered(alignment.cached):
        return Difference.LONG_REORDERING
    fewer, more = sorted(len(side.extra(Kind.CONTENT)) for side in alignment.sides)
    if fewer == more == 1 and alignment.most_unpaired <= 2:
        return Difference.SUBSTITUTION
    if forms.ask_for_different_things(alignment):
        return Difference.OTHER_FORM
    if more:
        return Difference.REWORDING if fewer else Difference.ADDITION
    has_light_words = any(side.extra() for side in alignment.sides)
    return Difference.LIGHT_WORDS if has_light_words else Difference.GRAMMAR


def overlap_of(alignment: Alignment) -> Overlap:
    side = alignment.cached
    if len(_shared_places(side)) >= _MANY_WORDS:
        return Overlap.MUCH
    has_phrase = any(
        all(side.partners.get(here + step) == there + step for step in range(_SHORTEST_PHRASE))
        for here, there in side.partners.items()
    )
    return Overlap.A_PHRASE if has_phrase else Overlap.LITTLE


def is_plain_rewording(alignment: Alignment) -> bool:
    """The same words in the same order, but for articles and the wording of a how-to."""
    cached, asked = map(_plain_keys, alignment.sides)
    return cached == asked and len(cached) > 1


def _plain_keys(side: Side) -> list[str]:
    keys = [
        _PLAIN_FORMS.get(word.key, word.key) for word in side.words if word.key not in _ARTICLES
    ]
    is_how_to = forms.asks_how_to(side)
    return keys[:1] + [key for key in keys[2:] if key not in _ANYONE] if is_how_to else keys


def _is_long_and_reordered(side: Side) -> bool:
    order = _shared_places(side)
    return len(order) > _MOST_WORDS_REORDERED and any(a > b for a, b in pairwise(order))


def _shared_places(side: Side) -> list[int]:
    """Where this side's meaningful words stand in the other."""
    return [there for here, there in side.partners.items() if side.words[here].has_meaning]

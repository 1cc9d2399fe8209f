"""Finds words that two questions share but give different parts to play."""

import re
from collections import defaultdict
from itertools import combinations, pairwise

from apps.answercache.matching.alignment import Alignment, Side
from apps.language import lexicon
from apps.language.words import Word

_CONJUNCTIONS = frozenset({"and", "or", "&", "versus", "vs"})
_DETERMINERS = frozenset({"a", "an", "the", "my", "your", "our", "their", "some", "any", "this"})
_FREE_WORDS = frozenset({"up", "down", "off", "out", "back", "$", "€", "£"})
_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_PIVOT = _CONJUNCTIONS | _DETERMINERS | {"'s"}
_ROLES = {"from": "source", "to": "goal", "into": "goal", "onto": "goal", "by": "agent"} | {
    "for": "purpose",
    "with": "means",
    "about": "topic",
    "as": "guise",
    "in": "place",
    "on": "place",
    "at": "place",
}
# These pairs of roles are often worded either way: "tips for travel", "tips on travel".
_INTERCHANGEABLE = {frozenset({"purpose", "goal"})} | {
    frozenset({"place", role}) for role in ("purpose", "topic", "means", "goal")
}


def reversed_direction(alignment: Alignment) -> str | None:
    """A word that is the source in one question and the goal in the other."""
    return next(
        (text for text, roles in _changed_roles(alignment) if roles == {"source", "goal"}), None
    )


def changed_role(alignment: Alignment) -> str | None:
    """A word under a preposition of another sense: a gift for Sam, a gift from Sam."""
    changes = _changed_roles(alignment)
    return next((text for text, roles in changes if roles not in _INTERCHANGEABLE), None)


def exchanged_words(alignment: Alignment) -> tuple[str, str] | None:
    """Two words that changed places around a third, or inside one phrase."""
    side = alignment.cached
    shared = [here for here in side.partners if side.words[here].text not in _NO_PIVOT]
    for first, last in combinations([here for here in shared if side.words[here].has_meaning], 2):
        if side.partners[first] > side.partners[last] and (
            _have_a_pivot(side, first, last, shared)
            or _are_flipped_neighbours(side, alignment.asked, first, last)
        ):
            return side.words[first].text, side.words[last].text
    return None


def inverted_relation(alignment: Alignment) -> tuple[str, str] | None:
    """The order held while the grammar turned round: "X of Y" and "X's Y", or a new passive."""
    for side, other in alignment.both_ways:
        shared = [here for here in side.partners if side.words[here].has_meaning]
        for first, second in pairwise(shared):
            link = _between(side, first, second)
            other_link = _between(other, side.partners[first], side.partners[second])
            is_in_order = side.partners[first] < side.partners[second]
            if is_in_order and (
                (link == ["of"] and other_link == ["'s"]) or (link == ["by"] and not other_link)
            ):
                return side.words[first].text, side.words[second].text
    return None


def _between(side: Side, first: int, last: int) -> list[str]:
    return [word.text for word in side.words[first + 1 : last] if word.text not in _DETERMINERS]


def _have_a_pivot(side: Side, first: int, last: int, shared: list[int]) -> bool:
    # Moving one phrase as a whole never reverses three words, so "in May, who ..." is safe.
    return any(
        first < pivot < last and side.partners[first] > side.partners[pivot] > side.partners[last]
        for pivot in shared
    )


def _are_flipped_neighbours(side: Side, other: Side, first: int, last: int) -> bool:
    """Chocolate milk and milk chocolate, or the agent's client and the client's agent."""
    links = (
        _between(side, first, last),
        _between(other, side.partners[last], side.partners[first]),
    )
    words = side.words[first], side.words[last]
    # A preposition left at the end held the other role: "who does Sam report to", "reports to Sam".
    stranded = _stranded_after(side, last), _stranded_after(other, side.partners[first])
    is_turned = any(stranded) and stranded == (links[1][:1], links[0][:1])
    if not is_turned and (links[0] != links[1] or links[0] not in ([], ["'s"])):
        return False
    return not any(_moves_freely(word) for word in words)


def _stranded_after(side: Side, position: int) -> list[str]:
    rest = [word.text for word in side.words[position + 1 :]]
    return rest if len(rest) == 1 and rest[0] in lexicon.PREPOSITIONS else []


def _moves_freely(word: Word) -> bool:
    return word.text in _FREE_WORDS or _YEAR.fullmatch(word.text) is not None


def _changed_roles(alignment: Alignment) -> list[tuple[str, frozenset[str]]]:
    cached, asked = (_roles_by_word(side) for side in alignment.sides)
    return [
        (word.text, frozenset(cached[word.key] | asked[word.key]))
        for word in alignment.cached.words
        if cached[word.key] and asked[word.key] and not cached[word.key] & asked[word.key]
    ]


def _roles_by_word(side: Side) -> defaultdict[str, set[str]]:
    roles: defaultdict[str, set[str]] = defaultdict(set)
    role = None
    for position, word in enumerate(side.words):
        if word.text in lexicon.PREPOSITIONS:
            opens_how_to = side.text_at(position - 1) in {"how", "where", "what", "when"}
            role = None if opens_how_to else _ROLES.get(word.text)
        elif word.has_meaning and role:
            roles[word.key].add(role)
        elif word.text not in _DETERMINERS:
            role = None
    return roles

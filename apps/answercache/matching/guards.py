"""Differences in wording that no similarity score may overrule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

from apps.answercache.matching import forms, roles
from apps.answercache.matching.alignment import Alignment, Side
from apps.answercache.matching.verdicts import Verdict
from apps.language import lexicon
from apps.language.words import Kind, Word

# These mostly complete a word ("films to watch") and seldom narrow it, so the model weighs them.
_LOOSE_PREPOSITIONS = frozenset({"of", "to"})

Guard = Callable[[Alignment], str | None]
OTHER_LITERALS = "their code, maths, units or times differ"


@dataclass(frozen=True)
class Objection:
    """`verdict` is the best that the pair can still get."""

    verdict: Verdict
    reason: str


def find_objection(alignment: Alignment) -> Objection | None:
    if reason := _first_reason(CONTRADICTIONS, alignment):
        return Objection(Verdict.DIFFERENT, reason)
    if reason := _first_reason(DOUBTS, alignment):
        return Objection(Verdict.UNSURE, reason)
    return None


def _first_reason(guards: Iterable[Guard], alignment: Alignment) -> str | None:
    return next(filter(None, (guard(alignment) for guard in guards)), None)


def _quoted(*words: Word) -> str:
    return " and ".join(f"“{word.text}”" for word in words)


def other_values(alignment: Alignment) -> str | None:
    for kind, name in ((Kind.NUMBER, "numbers"), (Kind.DATE, "dates"), (Kind.SYMBOL, "symbols")):
        cached, asked = (side.extra(kind) for side in alignment.sides)
        if cached and asked:
            return f"different {name}: {_quoted(cached[0], asked[0])}"
    return None


def negation(alignment: Alignment) -> str | None:
    cached, asked = (_negations(side) for side in alignment.sides)
    return "only one is negated" if bool(cached) != bool(asked) else None


def opposites(alignment: Alignment) -> str | None:
    cached, asked = (
        [word for word in side.words if word.key not in side.other_keys] for side in alignment.sides
    )
    for one, other in product(cached, asked):
        if lexicon.are_opposites(one.text, other.text):
            return f"opposites: {_quoted(one, other)}"
    return None


def reversed_direction(alignment: Alignment) -> str | None:
    word = roles.reversed_direction(alignment)
    return word and f"“{word}” is the source in one and the destination in the other"


def swapped_roles(alignment: Alignment) -> str | None:
    if words := roles.exchanged_words(alignment) or roles.inverted_relation(alignment):
        return f"“{words[0]}” and “{words[1]}” have changed roles"
    word = roles.changed_role(alignment)
    return word and f"“{word}” has another role"


def moved_negation(alignment: Alignment) -> str | None:
    cached, asked = (_negations(side) for side in alignment.sides)
    return "they negate different things" if cached != asked else None


def added_value(alignment: Alignment) -> str | None:
    for side in alignment.sides:
        for position, word in enumerate(side.words):
            is_value = word.kind in {Kind.NUMBER, Kind.DATE, Kind.SYMBOL}
            if is_value and position not in side.partners:
                return f"only one has {_quoted(word)}"
    return None


def added_condition(alignment: Alignment) -> str | None:
    for side in alignment.sides:
        for position in side.extra_positions:
            word = side.words[position]
            if word.text in lexicon.CONDITIONS or _is_a_new_phrase(side, position):
                return f"only one is narrowed by {_quoted(word)}"
    return None


def other_names(alignment: Alignment) -> str | None:
    names = [word for side in alignment.sides for word in side.extra() if word.is_name]
    return f"only one names {_quoted(names[0])}" if names else None


def substitution(alignment: Alignment) -> str | None:
    """One word in place of another, which embeddings rate as near whether or not it matters."""
    for kinds in ((), (Kind.CONTENT,)):
        cached, asked = (side.extra(*kinds) for side in alignment.sides)
        if len(cached) == len(asked) == 1:
            return f"{_quoted(asked[0])} stands in place of {_quoted(cached[0])}"
    return None


def other_form(alignment: Alignment) -> str | None:
    if forms.ask_for_different_things(alignment):
        return "they are different kinds of question"
    return "they are about different people" if forms.concern_different_people(alignment) else None


def other_tense(alignment: Alignment) -> str | None:
    return "they differ in tense or mood" if forms.concern_different_times(alignment) else None


def added_item(alignment: Alignment) -> str | None:
    for side in alignment.sides:
        for position in side.extra_positions:
            neighbours = {side.text_at(position - 1), side.text_at(position + 1)}
            if side.words[position].kind is Kind.CONTENT and neighbours & {"and", "or"}:
                return f"only one also asks about {_quoted(side.words[position])}"
    return None


def other_conjunction(alignment: Alignment) -> str | None:
    cached, asked = ({word.text for word in side.words} & {"and", "or"} for side in alignment.sides)
    return (
        "one has “and” where the other has “or”" if cached and asked and cached != asked else None
    )


def _negations(side: Side) -> list[str]:
    """For each negation, the key of the next meaningful word."""
    keys = [word for word in side.words if word.has_meaning]
    return [
        following[0].key if (following := keys[position + 1 : position + 2]) else ""
        for position, word in enumerate(keys)
        if word.kind is Kind.NEGATION
    ]


def _is_a_new_phrase(side: Side, position: int) -> bool:
    """The word ends a prepositional phrase of which the other question has nothing."""
    if side.words[position].kind is not Kind.CONTENT:
        return False
    start = position - 1
    while start in side.extra_positions or side.text_at(start) in {"a", "an", "the", "my", "your"}:
        if side.text_at(start) in lexicon.PREPOSITIONS:
            break
        start -= 1
    is_last = position + 1 == len(side.words) or not side.words[position + 1].has_meaning
    return is_last and side.text_at(start) in lexicon.PREPOSITIONS - _LOOSE_PREPOSITIONS


CONTRADICTIONS: tuple[Guard, ...] = (other_values, negation, opposites, reversed_direction)
DOUBTS: tuple[Guard, ...] = (
    swapped_roles,
    moved_negation,
    added_value,
    substitution,
    other_names,
    added_condition,
    added_item,
    other_form,
    other_tense,
    other_conjunction,
)

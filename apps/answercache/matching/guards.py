"""Differences in wording that no similarity score may overrule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise, product

from apps.answercache.matching import forms, roles
from apps.answercache.matching.alignment import Alignment, Side
from apps.answercache.matching.verdicts import Verdict
from apps.language import lexicon, spelling
from apps.language.words import Kind, Word
from apps.providers.query import is_rare

Guard = Callable[[Alignment], str | None]
_PARTICLES = {"up", "down", "out", "off"}
OTHER_LITERALS = "their code, maths, units or times differ"


@dataclass(frozen=True)
class Objection:
    """`verdict` is the best that the pair can still get."""

    verdict: Verdict
    reason: str
    # Whether it yields if the verifier finds that each question follows from the other.
    is_weak: bool = False


def find_objection(
    alignment: Alignment,
    contradictions: Iterable[Guard] | None = None,
    doubts: Iterable[Guard] | None = None,
) -> Objection | None:
    """By default, with every guard."""
    if reason := _first_reason(contradictions or CONTRADICTIONS, alignment):
        return Objection(Verdict.DIFFERENT, reason)
    if reason := _first_reason(doubts or DOUBTS, alignment):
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


def other_names(alignment: Alignment) -> str | None:
    names = [word for side in alignment.sides for word in side.extra() if word.is_name]
    return f"only one names {_quoted(names[0])}" if names else None


def exchanged_names(alignment: Alignment) -> str | None:
    cached, asked = ([word for word in side.extra() if word.is_name] for side in alignment.sides)
    return f"different names: {_quoted(cached[0], asked[0])}" if cached and asked else None


def other_rare_words(alignment: Alignment) -> str | None:
    """The verifier reads a rare word in pieces, so it takes hydralazine for hydroxyzine."""
    cached, asked = (
        [word for word in side.extra(Kind.CONTENT) if is_rare(word.text)]
        for side in alignment.sides
    )
    return f"different terms: {_quoted(cached[0], asked[0])}" if cached and asked else None


def lookalikes(alignment: Alignment) -> str | None:
    """Sulfate and sulfite. A typo would have been put right by now."""
    for one, other in product(*(side.extra(Kind.CONTENT) for side in alignment.sides)):
        if spelling.look_alike(one.text, other.text):
            return f"different terms: {_quoted(one, other)}"
    return None


def other_particle(alignment: Alignment) -> str | None:
    """All that differs is a word of place: what is (in) the vault; sign in, sign up."""
    unpaired = [
        word
        for side in alignment.sides
        for position, word in enumerate(side.words)
        if position not in side.partners
    ]
    if len(unpaired) == 1 and any(map(_adds_an_idle_particle, alignment.sides)):
        return None
    texts = {word.text for word in unpaired}
    is_telling = len(unpaired) == 1 or (len(unpaired) == 2 and texts & _PARTICLES)
    if is_telling and texts <= lexicon.PREPOSITIONS | _PARTICLES:
        return f"only one has {_quoted(unpaired[0])}"
    return None


def _adds_an_idle_particle(side: Side) -> bool:
    """To print out is to print."""
    return any(
        (verb.key, particle.text) in lexicon.IDLE_PARTICLES and position not in side.partners
        for position, (verb, particle) in enumerate(pairwise(side.words), start=1)
    )


def other_grammar(alignment: Alignment) -> str | None:
    """Where all else is alike, the verifier overlooks a change of person, tense or mood."""
    if any(side.extra(Kind.CONTENT) for side in alignment.sides):
        return None
    if forms.concern_different_people(alignment):
        return "they are about different people"
    return "they differ in tense or mood" if forms.concern_different_times(alignment) else None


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


CONTRADICTIONS: tuple[Guard, ...] = (other_values, negation, opposites, reversed_direction)
DOUBTS: tuple[Guard, ...] = (
    swapped_roles,
    moved_negation,
    added_value,
    other_names,
    other_rare_words,
    lookalikes,
    other_particle,
    other_grammar,
    other_conjunction,
)

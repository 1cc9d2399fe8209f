"""Guards an FAQ entry that has too few wordings to show which variation its author accepts.

Such an entry leads the others for any question on its subject, also for one that differs in the
detail that matters.
"""

from dataclasses import replace

from apps.answercache.matching import forms, guards, pairs, screening
from apps.answercache.matching.alignment import Alignment
from apps.answercache.matching.guards import Objection
from apps.answercache.matching.pairs import Allowance
from apps.answercache.matching.screening import Pair
from apps.answercache.matching.verdicts import Verdict
from apps.language.courtesies import without_courtesies
from apps.language.literals import signature
from apps.language.spelling import is_english
from apps.language.words import Kind
from apps.providers.query import Query

_FEW_WORDS = 3
_CONTRADICTED = 0.6


def find_objection(
    known: Query, asked: Query, cosine: float, *, strictness: float, allowance: Allowance
) -> Objection | None:
    """`known` is the entry's nearest wording."""
    pair = screening.aligned(without_courtesies(known.text), without_courtesies(asked.text), cosine)
    if _is_a_near_copy(pair.alignment):
        match = pairs.compare(known, asked, strictness=strictness, allowance=allowance)
        found = None if match.verdict is Verdict.SAME else Objection(match.verdict, match.reason)
    else:
        found = _by_words(pair) or _by_the_verifier(pair, allowance)
    return found and replace(found, reason=f"beside “{known.text}”, {found.reason}")


def _is_a_near_copy(alignment: Alignment) -> bool:
    """Someone who changes so little means the change. A few keywords are no copy."""
    if forms.is_fragment(alignment.asked) and not alignment.asked.extra():
        return False
    return alignment.most_unpaired <= _FEW_WORDS


def _by_words(pair: Pair) -> Objection | None:
    alignment = pair.alignment
    literals = signature(pair.cached), signature(pair.asked)
    if all(literals) and literals[0] != literals[1]:
        return Objection(Verdict.DIFFERENT, guards.OTHER_LITERALS)
    most_changed = max(len(side.extra(Kind.CONTENT)) for side in alignment.sides)
    contradictions = [guards.other_values]
    doubts = [guards.other_rare_words, guards.lookalikes, guards.exchanged_names]
    # In a free rewording, a "not", an "out" or a new order is mostly part of the telling.
    if most_changed <= 1:
        contradictions += [guards.opposites, guards.reversed_direction]
        doubts += [guards.negation, *([] if most_changed else [guards.swapped_roles])]
    return guards.find_objection(alignment, contradictions, doubts)


def _by_the_verifier(pair: Pair, allowance: Allowance) -> Objection | None:
    if not is_english(pair.asked):
        return None
    if (both := pairs.read(pair, allowance)) is None:
        return Objection(Verdict.UNSURE, "the verifier did not read it")
    if sum(each.contradiction for each in both) / 2 > _CONTRADICTED or pairs.rest_clashes(pair):
        return Objection(Verdict.UNSURE, "it seems to ask something else")
    return None

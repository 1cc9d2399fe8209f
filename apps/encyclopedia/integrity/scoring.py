from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from apps.encyclopedia.integrity.claims import Claim, claims_in, says_yes
from apps.encyclopedia.integrity.comparison import Source, keys_of
from apps.encyclopedia.integrity.support import is_echoed, is_supported
from apps.language.citations import cited_numbers, strip_markers
from apps.language.words import Kind, Words, read_words

# One claim that fails keeps a long answer under the gates, however many others hold.
_CEILING_WITH_A_FLAW = 0.9
_DISPUTED = 0.5
_FEWEST_AGREEING = 2


@dataclass(frozen=True)
class Integrity:
    """Each part runs from 0 to 1, and the score is the lowest of them."""

    score: float
    parts: dict[str, float]


def score(
    *,
    answer: str,
    evidence: Mapping[int, str],
    is_complete: bool,
    panel: Sequence[str] = (),
    disputed: bool = False,
    question: str = "",
) -> Integrity:
    """`evidence` is source text by citation number; `panel` holds answers written independently."""
    claims, asked = claims_in(answer), read_words(question)
    seats = [Source.of(strip_markers(opinion)) for opinion in panel]
    # Only the opening claim is read as the reply to the question; later ones may enlarge on it.
    questions = [_echoed(asked, claim) if at else asked for at, claim in enumerate(claims)]
    backed = [_is_backed(c, evidence, seats, q) for c, q in zip(claims, questions, strict=True)]
    if says_yes(answer) and claims and _denies(claims[0].clauses[0].words) > _denies(asked):
        backed[0] = False
    parts = {
        "complete": float(is_complete),
        "citations": _valid_citations(answer, evidence),
        "support": _share(backed),
        "agreement": _DISPUTED if disputed else 1.0,
    }
    parts = {name: round(value, 3) for name, value in parts.items()}
    return Integrity(min(parts.values()), parts)


def _denies(words: Words) -> bool:
    return any(word.kind is Kind.NEGATION for word in words)


def _echoed(question: Words, claim: Claim) -> Words:
    used = keys_of(claim.words)
    return tuple(word for word in question if word.key in used and word.has_meaning)


def _valid_citations(answer: str, evidence: Mapping[int, str]) -> float:
    cited = cited_numbers(answer)
    return _share([number in evidence for number in cited]) if cited or evidence else 1.0


def _is_backed(
    claim: Claim, evidence: Mapping[int, str], seats: Sequence[Source], question: Words
) -> bool:
    """A cited claim stands or falls by what it cites. The panel can back only an uncited one."""
    texts = [text for number, text in evidence.items() if number in claim.cited or not claim.cited]
    source = Source.of(strip_markers("\n".join(texts)))
    if texts and is_supported(claim, source, question):
        return True
    agreeing = 0 if claim.cited else sum(is_echoed(claim, seat, question) for seat in seats)
    return agreeing >= _FEWEST_AGREEING and agreeing > len(seats) / 2


def _share(checks: Sequence[bool]) -> float:
    if not checks:
        return 0.0
    return 1.0 if all(checks) else min(_CEILING_WITH_A_FLAW, sum(checks) / len(checks))

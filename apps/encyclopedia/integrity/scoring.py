from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from apps.encyclopedia.integrity.claims import Claim, claims_in, says_yes
from apps.encyclopedia.integrity.sources import Source
from apps.encyclopedia.integrity.support import Reader, Support
from apps.language.citations import cited_numbers
from apps.language.spelling import is_english
from apps.language.words import Kind, Words, read_words
from apps.providers import registry

# One claim that fails keeps a long answer under the gates, however many others hold.
_CEILING_WITH_A_FLAW = 0.9
_LEAST_BACKED = 0.25
_MOST_BRIEF = 2
_OPENING_WORDS = 8
_DISPUTED = 0.5
_FEWEST_AGREEING = 2
# The verifier needs about a tenth of a second for each. A longer answer must be a quotation.
_MOST_CLAIMS_READ = 100


@dataclass(frozen=True)
class Integrity:
    """Each part runs from 0 to 1, and the score is the lowest of them."""

    score: float
    parts: dict[str, float]


@dataclass(frozen=True)
class Material:
    """The arguments of `score`, for a check that is finished later."""

    answer: str
    question: str
    evidence: Mapping[int, str]
    panel: Sequence[str]
    is_complete: bool
    disputed: bool

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> "Material":
        evidence = {int(number): text for number, text in kept["evidence"].items()}
        return replace(cls(**kept), evidence=evidence)


def score(
    *,
    answer: str,
    evidence: Mapping[int, str],
    is_complete: bool,
    panel: Sequence[str] = (),
    disputed: bool = False,
    question: str = "",
    only_quotes: bool = False,
) -> Integrity:
    """`evidence` is source text by citation number; `panel` holds answers written independently.

    With `only_quotes` the verifier is not used, so the score is quick and can only be too low.
    """
    claims = claims_in(answer)
    is_read = not only_quotes and len(claims) <= _MOST_CLAIMS_READ and is_english(answer)
    verifier = registry.verifier() if is_read else None
    reader, source_of = Reader(verifier, question, len(claims) <= _MOST_BRIEF), cache(Source)
    seats = [Source(opinion) for opinion in panel] if len(panel) >= _FEWEST_AGREEING else []
    support = [_support(each, source_of(_cited(each, evidence)), seats, reader) for each in claims]
    if says_yes(answer) and claims and _denies(claims[0].words) > _denies(read_words(question)):
        support[0] = Support.NONE
    parts = {
        "complete": float(is_complete),
        "citations": _valid_citations(answer, evidence),
        "support": _support_part(support),
        "agreement": _DISPUTED if disputed else 1.0,
    }
    parts = {name: round(value, 3) for name, value in parts.items()}
    return Integrity(min(parts.values()), parts)


def _cited(claim: Claim, evidence: Mapping[int, str]) -> str:
    return "\n".join(text for n, text in evidence.items() if n in claim.cited or not claim.cited)


def _support(claim: Claim, source: Source, seats: Sequence[Source], reader: Reader) -> Support:
    """A cited claim stands or falls by what it cites. The panel can back only an uncited one."""
    found = reader.support(claim, source)
    if found is Support.BACKED or claim.cited or not seats:
        return found
    by_seat = sorted((reader.support(claim, seat) for seat in seats), reverse=True)
    most_reach = by_seat[len(seats) // 2]
    return max(found, most_reach)


def _denies(words: Words) -> bool:
    """Early enough to be the main verb's "not"."""
    return any(word.kind is Kind.NEGATION for word in words[:_OPENING_WORDS])


def _valid_citations(answer: str, evidence: Mapping[int, str]) -> float:
    cited = cited_numbers(answer)
    return _share([number in evidence for number in cited]) if cited or evidence else 1.0


def _support_part(support: Sequence[Support]) -> float:
    """Claims that are only close to their source count where enough others are backed."""
    is_trusted = support.count(Support.BACKED) >= _LEAST_BACKED * len(support)
    return _share([each >= (Support.CLOSE if is_trusted else Support.BACKED) for each in support])


def _share(checks: Sequence[bool]) -> float:
    if not checks:
        return 0.0
    return 1.0 if all(checks) else min(_CEILING_WITH_A_FLAW, sum(checks) / len(checks))

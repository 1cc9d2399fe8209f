"""What the matcher can say about a pair of questions."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    SAME = "same"
    UNSURE = "unsure"
    DIFFERENT = "different"


@dataclass(frozen=True)
class Match:
    verdict: Verdict
    score: float
    reason: str
    # The strictness under which it is served. None if that does not decide it.
    limit: float | None = None

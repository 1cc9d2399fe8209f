"""Estimates how often a served similar match answers a different question.

Random audits are an unbiased sample, and give the estimate. Users report only some of the wrong
hits, so reports over everything served are a floor. The two are never pooled.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

_Z_95 = 1.96
STEP = 0.25
# More than one user's allowance of reports, so that nobody moves the matcher by complaint alone.
_LEAST_WRONG_TO_TIGHTEN = 5
_RELAX_AFTER = timedelta(days=7)
# So it takes three users to loosen the matchers.
VERDICTS_PER_USER, _LEAST_VERDICTS_TO_LOOSEN = 20, 60


@dataclass(frozen=True)
class WrongHitRate:
    """`rate` is None without evidence. `low` and `high` bound it at about 95%."""

    rate: float | None
    low: float
    high: float
    served: int
    audited: int
    audited_wrong: int
    reported: int


def estimate(*, served: int, audited: int, audited_wrong: int, reported: int) -> WrongHitRate:
    known = max(served, reported)
    rates = [audited_wrong / audited] if audited else []
    rates += [reported / known] if reported else []
    low, high = wilson(audited_wrong, audited)
    floor_low, _ = wilson(reported, known)
    if reported and reported / known > high:
        # Users see more errors than the judge does, so its upper bound does not hold.
        high = 1.0
    low = max(low, floor_low)
    return WrongHitRate(
        max(rates, default=None), low, high, served, audited, audited_wrong, reported
    )


def wilson(wrong: int, total: int) -> tuple[float, float]:
    """Unlike the normal interval, this one stays honest at zero errors and in small samples."""
    if total == 0:
        return 0.0, 1.0
    centre = wrong + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(wrong * (total - wrong) / total + _Z_95**2 / 4)
    scale = total + _Z_95**2
    low = 0.0 if wrong == 0 else (centre - spread) / scale
    high = 1.0 if wrong == total else (centre + spread) / scale
    return low, high


def next_strictness(
    strictness: float,
    evidence: WrongHitRate,
    *,
    budget: float,
    held_for: timedelta,
    next_in_line: Sequence[bool] = (),
) -> float:
    """`evidence` is what was gathered at the present strictness.

    `next_in_line` says, of the unsure matches that one step less would serve, which did apply.
    """
    if evidence.rate is not None and evidence.rate > budget:
        is_enough = max(evidence.audited_wrong, evidence.reported) >= _LEAST_WRONG_TO_TIGHTEN
        return min(1.0, strictness + STEP) if is_enough else strictness
    judged, wrong = len(next_in_line), next_in_line.count(False)
    is_proven = judged >= _LEAST_VERDICTS_TO_LOOSEN and wrong <= budget * judged
    is_due = strictness > 0 and held_for >= _RELAX_AFTER
    return max(-1.0, strictness - STEP) if is_proven or is_due else strictness

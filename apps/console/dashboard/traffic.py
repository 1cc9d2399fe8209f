"""The questions of a period, cut the ways that the dashboard shows them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from apps.answercache.types import Tier
from apps.chat.models import LookupLog
from apps.console.dashboard.sums import Sums, percentile_seconds, ratio, total
from apps.console.dashboard.tallies import Tallies
from apps.core.modes import Mode

CACHED_TIERS = [tier for tier in Tier.values if tier != Tier.COMPUTED]
# A question that did not finish is tallied under its ending, in place of a tier.
OUTCOMES = [*Tier.values, *LookupLog.Ending.values]


@dataclass(frozen=True)
class Slice:
    """One row of the table by mode, or of the table by tier."""

    name: str
    sums: Sums
    shares: dict[str, float]
    hit_rate: float | None
    median_seconds: float | None
    slow_seconds: float | None

    @property
    def mean_seconds(self) -> float | None:
        return ratio(self.sums.seconds, self.sums.answers)

    @property
    def tokens_per_answer(self) -> float | None:
        return ratio(self.sums.tokens, self.sums.answered_questions)

    @property
    def vault_share(self) -> float | None:
        answered = self.sums.answered_questions
        return ratio(min(self.sums.vault_searches, answered), answered)

    @property
    def offer_acceptance(self) -> float | None:
        # An offer made just before the period may be accepted inside it.
        return ratio(min(self.sums.accepted_offers, self.sums.offers), self.sums.offers)


def cut(
    tallies: Tallies,
    name: str,
    *,
    modes: Collection[str] = Mode.values,
    tiers: Collection[str] = OUTCOMES,
) -> Slice:
    by_tier: defaultdict[str, list[Sums]] = defaultdict(list)
    by_speed: defaultdict[int, float] = defaultdict(float)
    for (mode, tier, speed), part in tallies.by_mode_tier_and_speed.items():
        if mode in modes and tier in tiers:
            by_tier[tier].append(part)
            by_speed[speed] += part.answers
    tier_sums = {tier: total(by_tier[tier]) for tier in OUTCOMES}
    sums = total(tier_sums.values())
    asked = {tier: part.questions for tier, part in tier_sums.items()}
    return Slice(
        name,
        sums,
        shares={tier: ratio(number, sums.questions) or 0 for tier, number in asked.items()},
        hit_rate=ratio(sum(asked[tier] for tier in CACHED_TIERS), sums.questions),
        median_seconds=percentile_seconds(by_speed, 0.5),
        slow_seconds=percentile_seconds(by_speed, 0.95),
    )


def over_time(
    tallies: Tallies,
    starts: Sequence[datetime],
    measure: Callable[[Sums], float],
    tiers: Collection[str] = OUTCOMES,
) -> list[float]:
    found = tallies.by_start_and_tier
    return [
        sum(measure(found[start, tier]) for tier in tiers if (start, tier) in found)
        for start in starts
    ]

"""The questions of a period, cut the ways that the dashboard shows them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from apps.answercache.types import Tier
from apps.console.dashboard.sums import Sums, percentile_seconds, ratio, total
from apps.console.dashboard.tallies import Tallies
from apps.core.modes import Mode

CACHED_TIERS = [tier for tier in Tier.values if tier != Tier.COMPUTED]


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
        return ratio(self.sums.tokens, self.sums.answers)

    @property
    def vault_share(self) -> float | None:
        return ratio(self.sums.vault_searches, self.sums.answers)

    @property
    def offer_acceptance(self) -> float | None:
        # An offer made just before the period may be accepted inside it.
        return ratio(min(self.sums.accepted_offers, self.sums.offers), self.sums.offers)


def cut(
    tallies: Tallies,
    name: str,
    *,
    modes: Collection[str] = Mode.values,
    tiers: Collection[str] = Tier.values,
) -> Slice:
    by_tier: defaultdict[str, list[Sums]] = defaultdict(list)
    by_speed: defaultdict[int, float] = defaultdict(float)
    for (mode, tier, speed), part in tallies.by_mode_tier_and_speed.items():
        if mode in modes and tier in tiers:
            by_tier[tier].append(part)
            by_speed[speed] += part.answers
    tier_sums = {tier: total(by_tier[tier]) for tier in Tier.values}
    sums = total(tier_sums.values())
    return Slice(
        name,
        sums,
        shares={tier: ratio(part.lookups, sums.lookups) or 0 for tier, part in tier_sums.items()},
        hit_rate=ratio(sums.lookups - tier_sums[Tier.COMPUTED].lookups, sums.lookups),
        median_seconds=percentile_seconds(by_speed, 0.5),
        slow_seconds=percentile_seconds(by_speed, 0.95),
    )


def over_time(
    tallies: Tallies,
    starts: Sequence[datetime],
    measure: Callable[[Sums], float],
    tiers: Collection[str] = Tier.values,
) -> list[float]:
    found = tallies.by_start_and_tier
    return [
        sum(measure(found[start, tier]) for tier in tiers if (start, tier) in found)
        for start in starts
    ]

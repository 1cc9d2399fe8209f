"""Arithmetic on tallied lookups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

# Latencies are counted in steps of a fifth, so a percentile is right to about a tenth.
SPEED_STEP = 1.2


@dataclass(frozen=True)
class Sums:
    lookups: float = 0
    answers: float = 0
    repeats: float = 0
    seconds: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    fast_input_tokens: float = 0
    fast_output_tokens: float = 0
    tokens_saved: float = 0
    vault_searches: float = 0
    offers: float = 0
    accepted_offers: float = 0

    @property
    def tokens(self) -> float:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Prices:
    """For a million tokens."""

    input: float
    output: float
    fast_input: float
    fast_output: float

    def spent(self, sums: Sums) -> float:
        main = (sums.input_tokens - sums.fast_input_tokens) * self.input
        main += (sums.output_tokens - sums.fast_output_tokens) * self.output
        fast = sums.fast_input_tokens * self.fast_input + sums.fast_output_tokens * self.fast_output
        return (main + fast) / 1e6

    def saved(self, sums: Sums) -> float:
        """Saved tokens are valued at the mean price of those spent, or else at the input price."""
        mean = ratio(self.spent(sums), sums.tokens)
        return sums.tokens_saved * (self.input / 1e6 if mean is None else mean)


def total(parts: Iterable[Sums]) -> Sums:
    return Sums(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percentile_seconds(counts_by_speed: Mapping[int, float], share: float) -> float | None:
    remaining = share * sum(counts_by_speed.values())
    for speed, count in sorted(counts_by_speed.items()):
        remaining -= count
        if count and remaining <= 0:
            return float(SPEED_STEP ** (speed + 0.5) / 1000)
    return None

"""Arithmetic on tallied lookups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from apps.providers.prices import fast_price, main_price
from apps.providers.run import Usage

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
    cached_tokens: float = 0
    cache_write_tokens: float = 0
    fast_cached_tokens: float = 0
    fast_cache_write_tokens: float = 0
    questions: float = 0
    answered_questions: float = 0

    @property
    def tokens(self) -> float:
        return self.input_tokens + self.output_tokens

    @property
    def money_spent(self) -> float:
        every = self.input_tokens, self.output_tokens, self.cached_tokens, self.cache_write_tokens
        fast = (
            self.fast_input_tokens,
            self.fast_output_tokens,
            self.fast_cached_tokens,
            self.fast_cache_write_tokens,
        )
        main = (whole - part for whole, part in zip(every, fast, strict=True))
        return main_price().of(_usage(*main)) + fast_price().of(_usage(*fast))

    @property
    def money_saved(self) -> float:
        """Saved tokens are valued at the mean price of those spent, or else at the input price."""
        mean = ratio(self.money_spent, self.tokens)
        return self.tokens_saved * (main_price().input / 1e6 if mean is None else mean)


def _usage(read: float, written: float, cached: float, cache_write: float) -> Usage:
    return Usage(int(read), int(written), 0, int(cached), int(cache_write))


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

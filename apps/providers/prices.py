from dataclasses import dataclass

from django.conf import settings

from apps.providers.run import Usage


@dataclass(frozen=True)
class Price:
    """One model's, for a million tokens."""

    input: float
    output: float
    cached_input: float
    cache_write: float

    def of(self, usage: Usage) -> float:
        plain = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        read = plain * self.input + usage.cached_tokens * self.cached_input
        written = usage.cache_write_tokens * self.cache_write + usage.output_tokens * self.output
        return (read + written) / 1e6


def main_price() -> Price:
    return _price("")


def fast_price() -> Price:
    return _price("fast_")


def has_fast_price(model_id: str) -> bool:
    """Every other model, a seat of the council included, costs what the main one does."""
    return bool(model_id == settings.FAST_MODEL != settings.MODEL)


def _price(prefix: str) -> Price:
    names = ("input", "output", "cached_input", "cache_write")
    return Price(*(settings.TOKEN_PRICES[prefix + name] for name in names))

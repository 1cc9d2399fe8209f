"""How far a user's entry can still be trusted. It is computed on read, so it never compounds."""

from dataclasses import dataclass
from datetime import datetime, timedelta

FRESH_FOR = timedelta(days=7)
REVALIDATE_UNDER = 0.7

_WEEKLY_DECAY = 0.1
_WELL_ACCEPTED = 0.9
_ACCEPTANCE_BOOST = 0.1
_RECENT_USE = timedelta(days=3)
_RECENT_USE_BOOST = 0.05


@dataclass(frozen=True)
class Standing:
    confidence_score: float
    acceptance_rate: float | None
    last_validated_at: datetime
    last_used_at: datetime
    expires_at: datetime | None


def confidence(standing: Standing, now: datetime) -> float:
    weeks_stale = max(0, (now - standing.last_validated_at - FRESH_FOR) // timedelta(weeks=1))
    score = standing.confidence_score - weeks_stale * _WEEKLY_DECAY
    if (standing.acceptance_rate or 0) > _WELL_ACCEPTED:
        score += _ACCEPTANCE_BOOST
    if now - standing.last_used_at < _RECENT_USE:
        score += _RECENT_USE_BOOST
    # Rounded, so that 1.0 less three steps of 0.1 is not under 0.7.
    return round(min(1.0, max(0.0, score)), 6)


def needs_revalidation(standing: Standing, now: datetime) -> bool:
    is_old = now - standing.last_validated_at > FRESH_FOR
    return is_old or confidence(standing, now) < REVALIDATE_UNDER


def is_spent(standing: Standing, now: datetime, *, retire_under: float) -> bool:
    has_expired = standing.expires_at is not None and standing.expires_at <= now
    return has_expired or confidence(standing, now) < retire_under

"""Per-user counters in Redis. While Redis is down nothing is limited."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, cast

from django.conf import settings
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from apps.core import redis
from apps.core.errors import LimitReached

_DAY_SECONDS = 86_400
# The window opens with the first event, and the script makes counting and expiring one step.
_COUNT = """
local count = redis.call('INCRBY', KEYS[1], ARGV[1])
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return {count, redis.call('PTTL', KEYS[1])}
"""
_claim_shared_budget: ContextVar[Callable[[], None]] = ContextVar("claim", default=lambda: None)


class RequestRateThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if settings.RATE_LIMIT and request.user.is_authenticated:
            allowed, seconds = settings.RATE_LIMIT
            used, wait = count(f"requests:{request.user.pk}", 1, seconds)
            if used > allowed:
                message = f"Over the limit of {allowed} requests in {seconds} seconds."
                raise LimitReached(message, retry_after=wait)
        return True


@contextmanager
def spending_from(claim: Callable[[], None]) -> Iterator[None]:
    """Work begun here also draws on a budget that users share, wherever their own is checked.

    `claim` is safe to repeat, and raises `LimitReached` if nothing is left.
    """
    before = _claim_shared_budget.set(claim)
    try:
        yield
    finally:
        _claim_shared_budget.reset(before)


def check_token_budget(user_id: int) -> None:
    if settings.DAILY_TOKEN_BUDGET:
        spent, wait = _count_today(user_id, 0)
        if spent >= settings.DAILY_TOKEN_BUDGET:
            message = f"Today's budget of {settings.DAILY_TOKEN_BUDGET:,} tokens is spent."
            raise LimitReached(message, code="token_budget_spent", retry_after=wait)
    _claim_shared_budget.get()()


def spend_tokens(user_id: int, tokens: int) -> None:
    if not tokens:
        return
    if settings.DAILY_TOKEN_BUDGET:
        _count_today(user_id, tokens)
    # The judge spends without a check.
    with suppress(LimitReached):
        _claim_shared_budget.get()()


def count(name: str, amount: int, seconds: int) -> tuple[int, int]:
    """Add to a counter; return its total and the seconds until it starts again."""
    total, milliseconds = redis.attempt(
        lambda client: cast(list[int], client.eval(_COUNT, 1, f"limit:{name}", amount, seconds)),
        otherwise=[0, 0],
    )
    return total, max(1, math.ceil(milliseconds / 1000))


def _count_today(user_id: int, tokens: int) -> tuple[int, int]:
    day, elapsed = divmod(int(timezone.now().timestamp()), _DAY_SECONDS)
    return count(f"tokens:{user_id}:{day}", tokens, _DAY_SECONDS - elapsed)

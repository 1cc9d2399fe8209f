"""Redis only ever speeds things up or paces them, so callers carry on while it is down."""

import logging
import ssl
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

T = TypeVar("T")

_TIMEOUT_SECONDS = 0.5
_PAUSE_SECONDS = 2.0
_TRUST_ADVICE = "Check the host in REDIS_URL, or name a private CA there with ?ssl_ca_certs=FILE."
_paused_until = 0.0
_was_distrusted = False


def attempt(action: Callable[[redis.Redis], T], *, otherwise: T) -> T:
    """Run `action`. After a failure, skip Redis briefly so that requests do not each time out."""
    global _paused_until, _was_distrusted
    if time.monotonic() < _paused_until:
        return otherwise
    try:
        return action(_client(settings.REDIS_URL))
    except (redis.RedisError, OSError) as error:
        _was_distrusted = isinstance(error.__context__, ssl.SSLCertVerificationError)
        cause = f"{error.__context__} {_TRUST_ADVICE}" if _was_distrusted else type(error).__name__
        logger.warning("Redis is unavailable: %s", cause)
        _paused_until = time.monotonic() + _PAUSE_SECONDS
        return otherwise


def is_up() -> bool:
    return attempt(lambda client: bool(client.ping()), otherwise=False)


def was_distrusted() -> bool:
    """Whether the latest failure was a certificate that we refused."""
    return _was_distrusted


def claim(name: str, *, seconds: int) -> bool:
    """False if someone claimed it within that time. While Redis is down, everyone may."""
    return attempt(lambda client: bool(client.set(name, 1, nx=True, ex=seconds)), otherwise=True)


def release(name: str) -> None:
    attempt(lambda client: bool(client.delete(name)), otherwise=False)


@cache
def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(
        url,
        socket_timeout=_TIMEOUT_SECONDS,
        socket_connect_timeout=_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 1),
        max_connections=1024,
    )

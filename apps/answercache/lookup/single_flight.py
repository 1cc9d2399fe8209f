"""One generation at a time for each key, across processes, through a renewed lease in Redis."""

import hashlib
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from apps.answercache.types import Key
from apps.core import redis, sql
from apps.providers.run import Run

# A dead leader holds the others up for one lease at most.
LEASE_MS = 3000
_POLL_SECONDS = 0.015
_LONGEST_WAIT_SECONDS = 180
_LANDING_MS = 10_000


class _Turn(IntEnum):
    LEAD = 0
    WAIT = 1
    LANDED = 2


# KEYS: the lease, and the token that a leader leaves on finishing, whose age its TTL tells.
# A request's age is stale when it gets here, so one that has been here before goes by the token.
_TAKE = f"""
    local mark = redis.call('get', KEYS[2])
    local is_new = ARGV[4] and mark ~= ARGV[4]
    if mark and (is_new or {_LANDING_MS} - redis.call('pttl', KEYS[2]) < tonumber(ARGV[3])) then
        return {{{_Turn.LANDED}, mark}}
    end
    local leads = redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2])
    return {{leads and {_Turn.LEAD} or {_Turn.WAIT}, mark or ''}}
"""
_RENEW = """
    if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('pexpire', KEYS[1], ARGV[2]) end
    return 0
"""
_RELEASE = f"""
    if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end
    if ARGV[2] == '1' then redis.call('set', KEYS[2], ARGV[1], 'px', {_LANDING_MS}) end
    return 0
"""


@contextmanager
def single_flight(key: Key, run: Run) -> Iterator[bool]:
    """Yields True if another request has worked on this key since `run` began: look up again.

    When a leader finishes, all who waited go on together, so an answer that cannot be stored does
    not make them queue. When it raises or dies, one of them takes over.
    """
    lease = _Lease(key)
    turn = lease.take(run)
    has_waited = turn is not _Turn.LEAD
    if turn is _Turn.WAIT:
        turn = _wait(lease, run)
    if turn is _Turn.LEAD:
        with lease.held():
            yield has_waited
    else:
        yield True


class _Lease:
    def __init__(self, key: Key) -> None:
        parts = (key.user_id, key.query.hash, key.mode, key.versions.vault, key.stored_fingerprint)
        name = f"flight:{hashlib.sha256(':'.join(map(str, parts)).encode()).hexdigest()}"
        self._keys = (name, f"{name}:landed")
        self._token = secrets.token_hex(8)
        self._mark_seen: list[bytes] = []

    def take(self, run: Run) -> _Turn:
        """With Redis down, everybody leads."""
        reply = self._call(_TAKE, LEASE_MS, int(run.seconds * 1000), *self._mark_seen)
        turn, *self._mark_seen = reply or [_Turn.LEAD]
        return _Turn(turn)

    @contextmanager
    def held(self) -> Iterator[None]:
        released = threading.Event()
        threading.Thread(target=self._renew, args=(released,), daemon=True).start()
        has_landed = False
        try:
            yield
            has_landed = True
        finally:
            released.set()
            self._call(_RELEASE, int(has_landed))

    def _renew(self, released: threading.Event) -> None:
        while not released.wait(LEASE_MS / 4000):
            self._call(_RENEW, LEASE_MS)

    def _call(self, script: str, *values: int | bytes) -> Any:
        arguments = (*self._keys, self._token, *values)
        return redis.attempt(lambda client: client.eval(script, 2, *arguments), otherwise=None)


def _wait(lease: _Lease, run: Run) -> _Turn:
    sql.release_connection()
    run.note("flight")
    give_up_at = time.monotonic() + _LONGEST_WAIT_SECONDS
    while (turn := lease.take(run)) is _Turn.WAIT and time.monotonic() < give_up_at:
        run.raise_if_cancelled()
        time.sleep(_POLL_SECONDS)
    return turn

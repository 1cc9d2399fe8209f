"""Files on their way into the store, so that a crash before their revision leaves no orphan.

A file has its `Arrival` from before its first byte. Whoever deletes that row owns the file: the
transaction that records it, or the sweep once the lease has lapsed. They cannot both.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django import db

from apps.core import sql
from apps.core.errors import Unavailable

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)

_ANNOUNCE = "INSERT INTO vault_arrival (name, lease_until) SELECT unnest(%s::text[]), now() + %s"
_RENEW = "UPDATE vault_arrival SET lease_until = now() + %s WHERE name = ANY(%s)"
_SETTLE = "DELETE FROM vault_arrival WHERE name = ANY(%s)"
_TAKE_LAPSED = """
    DELETE FROM vault_arrival WHERE name IN (
        SELECT name FROM vault_arrival WHERE lease_until < now() FOR UPDATE SKIP LOCKED
    ) RETURNING name
"""


@contextmanager
def under_way(names: Sequence[str]) -> Iterator[None]:
    """Holds a lease on the names for as long as the block runs, and a little longer."""
    sql.execute(_ANNOUNCE, [list(names), LEASE])
    done = threading.Event()
    threading.Thread(target=_renew_until, args=[names, done], daemon=True).start()
    try:
        yield
    finally:
        done.set()


def settle(names: Sequence[str]) -> None:
    """Call in the transaction that records the files."""
    if sql.execute(_SETTLE, [list(names)]) < len(names):
        raise Unavailable(
            "Storing the file was held up for too long. Send it again.", retry_after=2
        )


def take_lapsed() -> list[str]:
    """Call in the transaction that schedules their erasure."""
    return [name for (name,) in sql.rows(_TAKE_LAPSED)]


def _renew_until(names: Sequence[str], done: threading.Event) -> None:
    while not done.wait(LEASE.total_seconds() / 4):
        try:
            sql.execute(_RENEW, [LEASE, list(names)])
        except db.Error as error:
            logger.warning("Could not renew an upload's lease: %s", type(error).__name__)
        finally:
            sql.release_connection()

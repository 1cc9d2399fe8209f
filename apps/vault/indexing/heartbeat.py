"""A job renews its leases for as long as it lives."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django import db

from apps.core import sql
from apps.vault import revisions
from apps.vault.revisions import Claim

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 8.0


@contextmanager
def renewing(held: Sequence[Claim]) -> Iterator[None]:
    done = threading.Event()
    threading.Thread(target=_renew_until, args=[held, done], daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _renew_until(held: Sequence[Claim], done: threading.Event) -> None:
    while not done.wait(HEARTBEAT_SECONDS):
        try:
            for claim in held:
                revisions.renew(claim)
        except db.Error as error:
            logger.warning("Could not renew a lease: %s", type(error).__name__)
        finally:
            sql.release_connection()

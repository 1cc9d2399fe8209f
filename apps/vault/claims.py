"""One job at a time indexes a revision, under a lease that it renews for as long as it lives."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django import db
from django.db import transaction
from django.db.models import QuerySet

from apps.core import sql, versions
from apps.vault.models import Revision

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 8.0
MAX_ATTEMPTS = 3

# Leases follow the database's clock, which every machine shares.
_TAKE = """
    UPDATE vault_revision SET claim = %s, lease_until = now() + %s, attempts = attempts + 1
    WHERE id = %s AND state = 'waiting' AND claim IS NULL
    RETURNING *, (SELECT user_id FROM vault_document WHERE id = document_id)
"""
_RENEW = "UPDATE vault_revision SET lease_until = now() + %s WHERE id = %s AND claim = %s"
_SHOW_STATUS = """
    UPDATE vault_document SET status = %s FROM vault_revision revision
    WHERE vault_document.id = revision.document_id AND revision.id = %s
      AND status IN ('pending', 'processing')
"""


class ClaimLost(Exception):
    """The revision was replaced, deleted or handed to another job."""


class Claim:
    def __init__(self, revision: Revision, user_id: int) -> None:
        self.revision = revision
        self.user_id = user_id
        self._is_lost = False

    @classmethod
    def take(cls, revision_id: uuid.UUID | str) -> "Claim | None":
        for revision in Revision.objects.raw(_TAKE, [uuid.uuid4(), LEASE, revision_id]):
            sql.execute(_SHOW_STATUS, ["processing", revision_id])
            return cls(revision, revision.__dict__["user_id"])
        return None

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._renew_until, args=[done], daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def check(self) -> None:
        if self._is_lost:
            raise ClaimLost

    @contextmanager
    def settling(self) -> Iterator[Revision]:
        """A transaction in which the claim is certain to hold, with the revision read afresh."""
        with transaction.atomic():
            versions.lock_vault(self.user_id)
            revision = self._held().select_related("document").first()
            if revision is None:
                raise ClaimLost
            yield revision

    def release(self) -> None:
        with self.settling():
            self._held().update(claim=None, lease_until=None)
            sql.execute(_SHOW_STATUS, ["pending", self.revision.pk])

    def _held(self) -> QuerySet[Revision]:
        return Revision.objects.filter(pk=self.revision.pk, claim=self.revision.claim)

    def _renew_until(self, done: threading.Event) -> None:
        while not self._is_lost and not done.wait(HEARTBEAT_SECONDS):
            try:
                params = [LEASE, self.revision.pk, self.revision.claim]
                self._is_lost = not sql.execute(_RENEW, params)
            except db.Error as error:
                logger.warning("Could not renew a lease: %s", type(error).__name__)
            finally:
                sql.release_connection()

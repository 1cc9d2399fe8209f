"""One job at a time indexes a revision, under a lease that it renews for as long as it lives."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django import db
from django.db import transaction

from apps.core import sql, versions
from apps.vault.models import Document, Revision

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 8.0
MAX_ATTEMPTS = 3

# Leases follow the database's clock, which every machine shares.
_TAKE = """
    WITH taken AS (
        UPDATE vault_revision SET claim = %s, lease_until = now() + %s, attempts = attempts + 1
        WHERE id = %s AND state = 'waiting' AND claim IS NULL RETURNING *
    )
    UPDATE vault_document SET status = 'processing' FROM taken
    WHERE vault_document.id = taken.document_id RETURNING taken.*, user_id
"""
_RENEW = "UPDATE vault_revision SET lease_until = now() + %s WHERE id = %s AND claim = %s"
_GIVE_UP = """
    WITH freed AS (
        UPDATE vault_revision SET claim = NULL, lease_until = NULL
        WHERE id = %s AND claim = %s RETURNING document_id
    )
    UPDATE vault_document SET status = 'pending' FROM freed
    WHERE vault_document.id = freed.document_id RETURNING vault_document.*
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
        """Ends the claim in a transaction that bumps the vault version, and gives its revision."""
        with transaction.atomic():
            versions.bump_own("vault", self.user_id)
            self.revision.document = self.release()
            yield self.revision

    def release(self) -> Document:
        for document in Document.objects.raw(_GIVE_UP, [self.revision.pk, self.revision.claim]):
            return document
        raise ClaimLost

    def _renew_until(self, done: threading.Event) -> None:
        while not self._is_lost and not done.wait(HEARTBEAT_SECONDS):
            try:
                params = [LEASE, self.revision.pk, self.revision.claim]
                self._is_lost = not sql.execute(_RENEW, params)
            except db.Error as error:
                logger.warning("Could not renew a lease: %s", type(error).__name__)
            finally:
                sql.release_connection()

"""One job at a time indexes a revision, under a lease that it renews for as long as it lives."""

import logging
import threading
import uuid
from collections.abc import Iterator, Sequence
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
    WITH free AS (
        SELECT id FROM vault_revision WHERE id = ANY(%s::uuid[]) AND state = 'waiting'
        AND claim IS NULL FOR NO KEY UPDATE SKIP LOCKED
    ), taken AS (
        UPDATE vault_revision SET claim = %s, lease_until = now() + %s, attempts = attempts + 1
        FROM free WHERE vault_revision.id = free.id RETURNING vault_revision.*
    )
    UPDATE vault_document SET status = 'processing' FROM taken
    WHERE vault_document.id = taken.document_id RETURNING taken.*, user_id
"""
_RENEW = "UPDATE vault_revision SET lease_until = now() + %s WHERE id = %s AND claim = %s"
_GIVE_UP = """
    WITH freed AS (
        UPDATE vault_revision SET claim = NULL, lease_until = NULL
        WHERE id = ANY(%s) AND claim = %s RETURNING document_id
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

    def check(self) -> None:
        if self._is_lost:
            raise ClaimLost

    def renew(self) -> None:
        if not self._is_lost:
            self._is_lost = not sql.execute(_RENEW, [LEASE, self.revision.pk, self.revision.claim])


def take(revision_ids: Sequence[uuid.UUID | str]) -> list[Claim]:
    """Claims on those of one owner's revisions that are waiting and free, oldest first."""
    params = [list(map(str, revision_ids)), uuid.uuid4(), LEASE]
    taken = sorted(Revision.objects.raw(_TAKE, params), key=lambda revision: revision.queued_at)
    return [Claim(revision, revision.__dict__["user_id"]) for revision in taken]


@contextmanager
def heartbeat(held: Sequence[Claim]) -> Iterator[None]:
    done = threading.Event()
    threading.Thread(target=_renew_until, args=[held, done], daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def settling(held: Sequence[Claim]) -> Iterator[None]:
    """Ends claims that were taken together, in a transaction that bumps the vault version."""
    with transaction.atomic():
        versions.bump_own("vault", held[0].user_id)
        _give_up(held)
        yield


def release(claim: Claim) -> None:
    _give_up([claim])


def _give_up(held: Sequence[Claim]) -> None:
    """Also gives each revision its document, as it now stands."""
    params = [[claim.revision.pk for claim in held], held[0].revision.claim]
    documents = {document.pk: document for document in Document.objects.raw(_GIVE_UP, params)}
    if len(documents) < len(held):
        raise ClaimLost
    for claim in held:
        claim.revision.document = documents[claim.revision.document_id]


def _renew_until(held: Sequence[Claim], done: threading.Event) -> None:
    while not done.wait(HEARTBEAT_SECONDS):
        try:
            for claim in held:
                claim.renew()
        except db.Error as error:
            logger.warning("Could not renew a lease: %s", type(error).__name__)
        finally:
            sql.release_connection()

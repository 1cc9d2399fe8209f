"""Every change of a revision's state.

    new -> waiting <-> claimed -> current
              ^           |
              +- failed <-+

`reindex` also renews a current revision's text in place, or fails it if it never was text.

One job at a time holds a claim, under a lease. Whatever changes what a user can find runs in a
transaction that holds their vault version, which puts their uploads, jobs and deletions in order.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from apps.core import sql, versions
from apps.formats.documents.types import Extracted
from apps.vault import editions, signals, uploads
from apps.vault.models import Chunk, Document, Edition, Lane, Revision, Stage, State, Status
from apps.vault.stored_chunks import PreparedChunks
from apps.vault.uploads import Upload

LEASE = timedelta(seconds=30)

# Leases follow the database's clock, which every machine shares.
_TAKE = """
    WITH free AS (
        SELECT revision.id, status <> 'processing' AS is_new_attempt
        FROM vault_revision revision JOIN vault_document document ON document.id = document_id
        WHERE revision.id = ANY(%s::uuid[]) AND state = 'waiting' AND claim IS NULL
        FOR NO KEY UPDATE OF revision SKIP LOCKED
    ), taken AS (
        UPDATE vault_revision
        SET claim = %s, lease_until = now() + %s, attempts = attempts + is_new_attempt::int
        FROM free WHERE vault_revision.id = free.id RETURNING vault_revision.*
    )
    UPDATE vault_document SET status = 'processing' FROM taken
    WHERE vault_document.id = taken.document_id RETURNING taken.*, user_id
"""
_RENEW = "UPDATE vault_revision SET lease_until = now() + %s WHERE id = %s AND claim = %s"
_END_CLAIMS = """
    WITH freed AS (
        UPDATE vault_revision SET claim = NULL, lease_until = NULL, lane = ''
        WHERE id = ANY(%s) AND claim = %s RETURNING document_id
    )
    UPDATE vault_document SET status = 'pending' FROM freed
    WHERE vault_document.id = freed.document_id RETURNING vault_document.*
"""
# Plain SQL, since an import runs these for every file.
_WITH_CURRENT = """
    SELECT document_id, content_hash FROM vault_revision
    WHERE document_id = ANY(%s) AND state = 'current'
"""
_MAKE_CURRENT = """
    WITH given AS (
        SELECT * FROM unnest(
            %s::uuid[], %s::text[], %s::text[], %s::text[], %s::jsonb[], %s::bool[]
        ) AS given (id, title, text, file_type, warnings, is_edit)
    ), made AS (
        UPDATE vault_revision revision SET state = 'current', title = given.title, text = given.text
        FROM given WHERE revision.id = given.id
        RETURNING document_id, given.title, file_name, path, file_type, warnings, is_edit
    )
    UPDATE vault_document document
    SET title = made.title, file_name = made.file_name, path = made.path,
        file_type = made.file_type,
        warnings = document.warnings || made.warnings, status = 'ready', searchable = true,
        updated_at = statement_timestamp(),
        content_changed_at = CASE WHEN is_edit THEN statement_timestamp()
            ELSE content_changed_at END
    FROM made WHERE document.id = made.document_id RETURNING document.*
"""


class ClaimLost(Exception):
    """The revision was replaced, deleted or handed to another job."""


@dataclass(eq=False)
class Claim:
    revision: Revision
    user_id: int
    is_lost: bool = False


def new(document: Document, upload: Upload, *, stored_as: str, now: datetime) -> Revision:
    """Waiting, and not yet saved."""
    return Revision(
        document=document,
        title=upload.title,
        is_title_chosen=upload.is_title_chosen,
        file_name=upload.file_name,
        path=upload.path,
        file=stored_as,
        size=upload.content.size,
        content_hash=upload.content_hash,
        queued_at=now,
    )


def title_for(revision: Revision, extracted: Extracted) -> str:
    """The uploader's, else the document's own, else the file's name."""
    if revision.is_title_chosen:
        return revision.title
    return uploads.safe_title(extracted.title) or uploads.title_of(revision.file_name)


def keep_title(revision: Revision) -> None:
    """Its automatic title has now been chosen, and no longer follows the file."""
    Revision.objects.filter(pk=revision.pk).update(is_title_chosen=True)


def supersede(revision: Revision) -> None:
    """Save a new revision in place of any other that was to succeed the current one."""
    editions.discard(revision.document.editions.filter(stage=Stage.BUILDING))
    revision.document.revisions.exclude(state=State.CURRENT).delete()
    _await_indexing(revision.document)
    revision.save()


def reopen(document: Document, *, now: datetime, keep_attempts: bool = False) -> Revision | None:
    """Let a failed revision wait again. None if the document has none."""
    revision = document.revisions.filter(state=State.FAILED).first()
    if revision:
        revision.state, revision.queued_at, revision.retry_at = State.WAITING, now, None
        if not keep_attempts:
            revision.attempts = revision.attempts_forgiven = 0
        revision.save()
        _await_indexing(document)
    return revision


def take(revision_ids: Sequence[UUID | str]) -> list[Claim]:
    """Claims on those of one owner's revisions that are waiting and free, oldest first."""
    params = [list(map(str, revision_ids)), uuid4(), LEASE]
    taken = sorted(Revision.objects.raw(_TAKE, params), key=lambda revision: revision.queued_at)
    return [Claim(revision, revision.__dict__["user_id"]) for revision in taken]


def renew(claim: Claim) -> None:
    if not claim.is_lost:
        claim.is_lost = not sql.execute(_RENEW, [LEASE, claim.revision.pk, claim.revision.claim])


def confirm(claim: Claim, *, got_further: bool = False) -> None:
    """Locks the vault, so that nothing overtakes the job before its transaction ends."""
    versions.lock_vault(claim.user_id)
    revision = claim.revision
    if got_further and revision.claim:
        revision.attempts_forgiven = revision.attempts - 1
    if not _as_claimed(claim).update(attempts_forgiven=revision.attempts_forgiven):
        raise ClaimLost


def hand_over(claim: Claim, lane: Lane) -> None:
    """The attempt goes on at its next turn, so the document is still `processing`."""
    _as_claimed(claim).update(claim=None, lease_until=None, lane=lane)


def release(claim: Claim) -> None:
    """Let the revision wait for another attempt."""
    _end_claims([claim])


@transaction.atomic
def make_current(texts: Mapping[Claim, Extracted], chunks: Mapping[Claim, Sequence[Chunk]]) -> None:
    """The claims were taken together."""
    held = list(texts)
    versions.bump_own("vault", held[0].user_id)
    replaced = _current_hashes(list(_end_claims(held)))
    if replaced:
        _drop_chunks(list(replaced))
        old = Revision.objects.filter(document_id__in=replaced, state=State.CURRENT)
        old.defer("text").delete()
    _put_in_use([chunks[claim] for claim in held])
    documents = _mark_ready(texts, replaced)
    for claim, made in chunks.items():
        document = documents[claim.revision.document_id]
        _announce(document, made, is_new=document.pk not in replaced)


@transaction.atomic
def fail(claim: Claim, error: str, *, retry_at: datetime | None = None) -> None:
    versions.bump_own("vault", claim.user_id)
    [document] = _end_claims([claim]).values()
    Revision.objects.filter(pk=claim.revision.pk).update(state=State.FAILED, retry_at=retry_at)
    if retry_at is None:
        editions.discard(editions.being_built(claim.revision))
    document.searchable = bool(_current_hashes([document.pk]))
    document.status, document.error = Status.FAILED, error_of(document, error)
    document.save()
    if document.searchable:
        signals.document_restored.send(Document, document=document)


def error_of(document: Document, cause: str) -> str:
    return f"{cause} The previous version is still in use." if document.searchable else cause


def swap_text(revision: Revision, extracted: Extracted, chunks: Sequence[Chunk]) -> None:
    """Put a new reading of a current revision in use. The caller holds the vault's lock."""
    document, title = revision.document, title_for(revision, extracted)
    _retire_text(document)
    Revision.objects.filter(pk=revision.pk).update(title=title, text=extracted.text)
    document.title, document.file_type = title, extracted.file_type
    document.save()
    _put_in_use([chunks])
    _announce(document, chunks, is_new=False)


def withdraw(revision: Revision, error: str) -> None:
    """Fail a current revision, with all that was made from it. The caller holds the lock."""
    document = revision.document
    _retire_text(document)
    signals.document_deleting.send(Document, document=document)
    title = title_for(revision, Extracted([]))
    if document.revisions.filter(state=State.FAILED).exists():
        revision.delete()
    else:
        Revision.objects.filter(pk=revision.pk).update(state=State.FAILED, title=title, text="")
    document.title, document.searchable = title, False
    document.status, document.error, document.warnings = Status.FAILED, error, []
    document.save()


def _retire_text(document: Document) -> None:
    versions.bump_own("vault", document.user_id)
    signals.document_changed.send(Document, document=document)
    _drop_chunks([document.pk])


def _drop_chunks(document_ids: list[UUID]) -> None:
    """A long text's are only hidden here, and erased afterwards."""
    Chunk.stored.filter(document_id__in=document_ids, edition=None).delete()
    editions.discard(Edition.objects.filter(document_id__in=document_ids, stage=Stage.LIVE))


def _put_in_use(texts: Sequence[Sequence[Chunk]]) -> None:
    unsaved: list[Chunk] = []
    for chunks in texts:
        if not isinstance(chunks, PreparedChunks):
            unsaved += chunks
        elif not editions.advance(chunks.edition, stage=Stage.LIVE):
            raise ClaimLost
    Chunk.objects.bulk_create(unsaved, batch_size=500)


def _announce(document: Document, chunks: Sequence[Chunk], *, is_new: bool) -> None:
    extras = {}
    if isinstance(chunks, PreparedChunks):
        extras = {"edition": chunks.edition, "prepared": chunks.prepared}
    signals.document_indexed.send(
        Document, document=document, chunks=chunks, is_new=is_new, **extras
    )


def _as_claimed(claim: Claim) -> QuerySet[Revision]:
    revision = claim.revision
    return Revision.objects.filter(pk=revision.pk, state=revision.state, claim=revision.claim)


def _await_indexing(document: Document) -> None:
    """Take the old text out of service at once, whether or not a worker is running."""
    versions.bump_own("vault", document.user_id)
    was_searchable = document.searchable
    document.status, document.error, document.searchable = Status.PENDING, "", False
    document.save()
    if was_searchable:
        signals.document_changed.send(Document, document=document)


def _end_claims(held: Sequence[Claim]) -> dict[UUID, Document]:
    """Gives their documents as they now stand."""
    params = [[claim.revision.pk for claim in held], held[0].revision.claim]
    documents = {document.pk: document for document in Document.objects.raw(_END_CLAIMS, params)}
    if len(documents) < len(held):
        raise ClaimLost
    return documents


def _mark_ready(
    texts: Mapping[Claim, Extracted], old_hashes: Mapping[UUID, str]
) -> dict[UUID, Document]:
    rows = []
    for claim, read in texts.items():
        revision, warnings = claim.revision, json.dumps(read.warnings)
        is_edit = old_hashes.get(revision.document_id) not in (None, revision.content_hash)
        title = title_for(revision, read)
        rows.append((revision.pk, title, read.text, read.file_type, warnings, is_edit))
    columns = [list(column) for column in zip(*rows, strict=True)]
    return {document.pk: document for document in Document.objects.raw(_MAKE_CURRENT, columns)}


def _current_hashes(document_ids: list[UUID]) -> dict[UUID, str]:
    return dict(sql.rows(_WITH_CURRENT, [document_ids]))

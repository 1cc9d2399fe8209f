"""Turns an upload into a waiting revision, unless the vault already holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from apps.core import sql, versions
from apps.vault import files, revisions, selectors
from apps.vault.models import Document, Revision, State
from apps.vault.uploads import Upload, extension_of

REPEATED = "This is a duplicate of a document that is already here, so it was not stored again."


@dataclass(frozen=True)
class Receipt:
    document: Document
    # What is left to index, if the upload brought anything new.
    revision: Revision | None


def add(*, user_id: int, upload: Upload, now: datetime) -> Receipt:
    with files.stored(upload.content) as stored_as:
        versions.bump_own("vault", user_id)
        copies = selectors.copies_of(user_id, upload.content_hash)
        if twin := _twin(upload, copies):
            files.erase_after_commit(stored_as)
            return _repeat(twin, now)
        document = _new_document(user_id, upload, copies)
        sql.insert(document)
        return Receipt(document, revisions.begin(document, upload, stored_as=stored_as, now=now))


def add_found(*, user_id: int, found: Sequence[tuple[str, Upload]], now: datetime) -> list[Receipt]:
    """Each upload comes with its path. Twins are two documents, since either may be edited."""
    with files.stored_together([upload.content for _, upload in found]) as names:
        versions.bump_own("vault", user_id)
        held = selectors.copies_of(user_id, *(upload.content_hash for _, upload in found))
        begun: list[Revision] = []
        for (source_path, upload), stored_as in zip(found, names, strict=True):
            copies = [each for each in held + begun if each.content_hash == upload.content_hash]
            document = _new_document(user_id, upload, copies)
            document.source_path = source_path
            begun.append(revisions.unsaved(document, upload, stored_as=stored_as, now=now))
        Document.objects.bulk_create(revision.document for revision in begun)
        Revision.objects.bulk_create(begun)
        return [Receipt(revision.document, revision) for revision in begun]


def replace(*, user_id: int, document_id: UUID, upload: Upload, now: datetime) -> Receipt:
    with files.stored(upload.content) as stored_as:
        versions.lock_vault(user_id)
        document = selectors.get_document(user_id, document_id)
        copies = selectors.copies_of(user_id, upload.content_hash)
        own = [copy for copy in copies if copy.document_id == document.pk]
        if not document.error and _twin(upload, own):
            files.erase_after_commit(stored_as)
            return Receipt(document, None)
        document.revisions.exclude(state=State.CURRENT).delete()
        if not document.revisions.exists():
            _name_after(upload, document)
        document.warnings = _warnings([copy for copy in copies if copy not in own])
        revisions.await_indexing(document)
        return Receipt(document, revisions.begin(document, upload, stored_as=stored_as, now=now))


def _twin(upload: Upload, copies: Sequence[Revision]) -> Revision | None:
    names = (upload.title, upload.file_name)
    return next((copy for copy in copies if (copy.title, copy.file_name) == names), None)


def _repeat(twin: Revision, now: datetime) -> Receipt:
    """Sending a failed file again is a retry. The warning is for this reply, and is not saved."""
    document = twin.document
    revision = revisions.reopen(document, now=now) if twin.state == State.FAILED else None
    document.warnings = [*document.warnings, REPEATED]
    return Receipt(document, revision)


def _new_document(user_id: int, upload: Upload, copies: Sequence[Revision]) -> Document:
    document = Document(user_id=user_id, warnings=_warnings(copies))
    _name_after(upload, document)
    return document


def _name_after(upload: Upload, document: Document) -> None:
    document.title, document.file_name = upload.title, upload.file_name
    document.file_type = extension_of(upload.file_name)


def _warnings(copies: Sequence[Revision]) -> list[str]:
    # An id, not a title: nothing of the other document may outlive its deletion.
    return [f"This is a duplicate of document {copy.document_id}." for copy in copies[:1]]

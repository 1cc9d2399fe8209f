"""Adding, replacing, retrying and deleting documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from apps.core import sql, versions
from apps.core.errors import Conflict
from apps.vault import duplicates, editions, revisions, selectors, signals, storage, tasks, uploads
from apps.vault.models import Document, Revision, State, Status
from apps.vault.uploads import Upload

_REPEATED = "This is a duplicate of “{}”, which is already here, so it was not stored again."


def add_document(
    *, user_id: int, title: str, file_name: str, content: "bytes | File[bytes]"
) -> Document:
    """Store a file and queue its indexing. A repeated upload returns the first, with a warning."""
    upload = uploads.prepare(title=title, file_name=file_name, content=content)
    with storage.stored([upload.content]) as [stored_as]:
        versions.bump_own("vault", user_id)
        copies = selectors.copies_of(user_id, upload.content_hash)
        if twin := _twin(upload, copies):
            storage.erase_after_commit(stored_as)
            _take_title(upload, twin)
            _mark_uploaded(twin.document)
            return _repeat(twin)
        document = _new_document(user_id, upload, copies)
        sql.insert(document)
        revision = revisions.new(document, upload, stored_as=stored_as, now=timezone.now())
        revision.save()
    _queue(revision)
    return document


def add_found(*, user_id: int, found: Sequence[tuple[str, Upload]]) -> list[Document]:
    """Each upload comes with its path, and the caller indexes them.

    Twins are two documents, since either may be edited.
    """
    with storage.stored([upload.content for _, upload in found]) as names:
        versions.bump_own("vault", user_id)
        held = selectors.copies_of(user_id, *(upload.content_hash for _, upload in found))
        begun: list[Revision] = []
        for (source_path, upload), stored_as in zip(found, names, strict=True):
            copies = [each for each in held + begun if each.content_hash == upload.content_hash]
            document = _new_document(user_id, upload, copies)
            document.source_path = source_path
            begun.append(revisions.new(document, upload, stored_as=stored_as, now=timezone.now()))
        Document.objects.bulk_create(revision.document for revision in begun)
        Revision.objects.bulk_create(begun)
        return [revision.document for revision in begun]


def replace_document(
    *,
    user_id: int,
    document_id: UUID | str,
    title: str,
    file_name: str,
    content: "bytes | File[bytes]",
) -> Document:
    """With a blank title, one that the user chose is kept, and any other follows the file."""
    document = selectors.get_document(user_id, document_id)
    upload = uploads.prepare(title=title, file_name=file_name, content=content)
    if upload.file_name == document.file_name:
        upload = replace(upload, path=document.path)
    document, revision = store_replacement(
        user_id=user_id, document_id=document.pk, upload=upload, is_by_hand=True
    )
    _queue(revision)
    return document


def store_replacement(
    *, user_id: int, document_id: UUID, upload: Upload, is_by_hand: bool = False
) -> tuple[Document, Revision | None]:
    """The caller indexes the revision. There is none if the upload brought nothing new."""
    with storage.stored([upload.content]) as [stored_as]:
        versions.lock_vault(user_id)
        document = selectors.get_document(user_id, document_id)
        if is_by_hand:
            _mark_uploaded(document)
        if not upload.is_title_chosen and (title := selectors.chosen_title(document)):
            upload = replace(upload, title=title, is_title_chosen=True)
        copies = selectors.copies_of(user_id, upload.content_hash)
        own = [copy for copy in copies if copy.document_id == document.pk]
        if not document.error and (twin := _twin(upload, own)) and twin.path == upload.path:
            storage.erase_after_commit(stored_as)
            _take_title(upload, twin)
            return document, None
        if not document.revisions.filter(state=State.CURRENT).exists():
            _name_after(upload, document)
        document.warnings = _warnings([copy for copy in copies if copy not in own])
        revision = revisions.new(document, upload, stored_as=stored_as, now=timezone.now())
        revisions.supersede(revision)
        return document, revision


@transaction.atomic
def retry_document(*, user_id: int, document_id: UUID | str) -> Document:
    """Index a failed upload again. Safe to repeat while that is under way."""
    versions.lock_vault(user_id)
    document = selectors.get_document(user_id, document_id)
    if document.status == Status.READY:
        raise Conflict("The document is ready, so there is nothing to retry.")
    _queue(revisions.reopen(document, now=timezone.now()))
    return document


@transaction.atomic
def delete_document(*, user_id: int, document_id: UUID | str) -> None:
    versions.bump_own("vault", user_id)
    document = selectors.get_document(user_id, document_id)
    signals.document_deleting.send(Document, document=document)
    editions.discard(document.editions.all())
    document.delete()


@transaction.atomic
def relocate(*, user_id: int, moves: Mapping[Document, str]) -> set[Document]:
    """Set source paths, all at once for the sake of swaps. Gives the documents that had left."""
    versions.lock_vault(user_id)
    lost = set()
    for document, source_path in moves.items():
        unmoved = selectors.documents_of(user_id).filter(
            pk=document.pk, source_path__in=[document.source_path, source_path]
        )
        was_uploaded = document.was_uploaded or not document.source_path
        if not unmoved.update(source_path=source_path, was_uploaded=was_uploaded):
            lost.add(document)
    return lost


@transaction.atomic
def delete_found(*, user_id: int, found: Document) -> bool:
    """Delete an imported document, unless it was deleted, found elsewhere or uploaded since."""
    versions.lock_vault(user_id)
    unmoved = selectors.documents_of(user_id).filter(pk=found.pk, source_path=found.source_path)
    if is_there := unmoved.filter(was_uploaded=False).exists():
        delete_document(user_id=user_id, document_id=found.pk)
    return is_there


def _queue(revision: Revision | None) -> None:
    if revision:
        tasks.queue_indexing(revision.pk)


def _twin(upload: Upload, copies: Sequence[Revision]) -> Revision | None:
    namesakes = (copy for copy in copies if copy.file_name == upload.file_name)
    return next((copy for copy in namesakes if _is_titled_alike(upload, copy)), None)


def _is_titled_alike(upload: Upload, copy: Revision) -> bool:
    if copy.is_title_chosen:
        return copy.title == upload.title
    # An automatic title is not known until the file has been read.
    return not upload.is_title_chosen or (copy.title, copy.state) == (upload.title, State.CURRENT)


def _mark_uploaded(document: Document) -> None:
    if document.source_path:
        document.was_uploaded = True
        Document.objects.filter(pk=document.pk).update(was_uploaded=True)


def _take_title(upload: Upload, twin: Revision) -> None:
    if upload.is_title_chosen and not twin.is_title_chosen:
        revisions.keep_title(twin)


def _repeat(twin: Revision) -> Document:
    """Sending a failed file again is a retry. The warning is for this reply, and is not saved."""
    document = twin.document
    if twin.state == State.FAILED:
        _queue(revisions.reopen(document, now=timezone.now()))
    document.warnings = [*document.warnings, _REPEATED.format(document.title)]
    return document


def _new_document(user_id: int, upload: Upload, copies: Sequence[Revision]) -> Document:
    document = Document(user_id=user_id, warnings=_warnings(copies))
    _name_after(upload, document)
    return document


def _name_after(upload: Upload, document: Document) -> None:
    document.title, document.file_name, document.path = upload.title, upload.file_name, upload.path
    document.file_type = uploads.extension_of(upload.file_name)


def duplicate_warning(copy: Revision) -> str:
    return duplicates.stored_warning(copy)


def _warnings(copies: Sequence[Revision]) -> list[str]:
    return [duplicate_warning(copy) for copy in copies[:1]]

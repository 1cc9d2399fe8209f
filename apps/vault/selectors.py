from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.core import sql
from apps.core.errors import Conflict, NotFound
from apps.vault.models import Document, Library, Revision, State, Status

NO_SUCH_DOCUMENT = "There is no such document."
_COPIES = """
    SELECT revision.id, document_id, state, content_hash,
        revision.title, is_title_chosen, revision.file_name, revision.path
    FROM vault_revision revision JOIN vault_document document ON document.id = document_id
    WHERE content_hash = ANY(%s) AND user_id = %s AND searchable = (state = 'current')
"""
# One statement, so that a replacement cannot come between a revision and its slices.
_TEXTS = """
    SELECT revision.document_id, coalesce((
        SELECT string_agg(slice.text, '' ORDER BY number)
        FROM vault_edition edition JOIN vault_slice slice ON edition_id = edition.id
        WHERE revision_id = revision.id AND stage = 'live'
    ), revision.text)
    FROM vault_revision revision JOIN vault_document document ON document.id = revision.document_id
    WHERE state = 'current' AND {}
"""
INDEXING = sql.Prepared("""
    SELECT count(*) FROM vault_document
    WHERE user_id = %(user)s AND status IN ('pending', 'processing')
""")


def documents_of(user_id: int) -> QuerySet[Document]:
    return Document.objects.filter(user_id=user_id)


def get_document(user_id: int, document_id: UUID | str) -> Document:
    return require_documents(user_id, [document_id])[0]


def require_documents(
    user_id: int, ids: Iterable[UUID | str], *, holder_ids: Iterable[int] = ()
) -> list[Document]:
    """In the order asked, each once. Another user's id is the same as an unknown one."""
    try:
        wanted = list(dict.fromkeys(UUID(str(each)) for each in ids))
        found = Document.objects.filter(user_id__in=[user_id, *holder_ids]).in_bulk(wanted)
        return [found[each] for each in wanted]
    except (KeyError, ValueError) as error:
        raise NotFound(NO_SUCH_DOCUMENT) from error


def is_in_a_library(document: Document) -> bool:
    return Library.objects.filter(holder_id=document.user_id).exists()


def indexing_count(user_id: int) -> int:
    [(count,)] = sql.rows(INDEXING, {"user": user_id})
    return int(count)


def chosen_title(document: Document) -> str:
    """Empty if the title only follows the file. One that is waiting to be indexed counts."""
    held = {revision.state: revision for revision in document.revisions.defer("text")}
    latest = held.get(State.WAITING) or held.get(State.CURRENT) or held.get(State.FAILED)
    return latest.title if latest and latest.is_title_chosen else ""


def get_text(document: Document) -> str:
    for _, text in sql.rows(_TEXTS.format("document.id = %s"), [document.pk]):
        return str(text)
    if document.status == Status.FAILED:
        raise Conflict(f"The document has no text. {document.error}", code="not_indexed")
    raise Conflict("The document is still being indexed.", code="not_indexed", retry_after=2)


def get_served_revision(document: Document) -> Revision:
    """The current revision, or the first upload until there is one."""
    revisions = sorted(document.revisions.defer("text"), key=lambda it: it.state != State.CURRENT)
    if not revisions:
        raise NotFound(NO_SUCH_DOCUMENT)
    return revisions[0]


def copies_of(user_id: int, *content_hashes: str) -> list[Revision]:
    """Revisions with this content that a document holds now, or is about to."""
    return list(Revision.objects.raw(_COPIES, [list(content_hashes), user_id]))


def newest_hashes(user_id: int) -> dict[UUID, str]:
    """For each document, the content that it was last given, whatever became of that."""
    own = Revision.objects.filter(document__user_id=user_id)
    rows = own.values_list("document_id", "content_hash")
    return dict([*rows.filter(state=State.CURRENT), *rows.exclude(state=State.CURRENT)])


def export(user_id: int, **_: Any) -> dict[str, Any]:
    texts = dict(sql.rows(_TEXTS.format("user_id = %s"), [user_id]))
    documents = [
        {
            "id": str(document.pk),
            "title": document.title,
            "file_name": document.file_name,
            "path": document.path_or_name,
            "status": document.status,
            "created_at": document.created_at.isoformat(),
            "text": texts.get(document.pk),
        }
        for document in documents_of(user_id).order_by("created_at")
    ]
    return {"documents": documents}

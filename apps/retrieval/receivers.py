from collections.abc import Sequence
from typing import Any

from apps.retrieval.research import memory
from apps.retrieval.search import indexing
from apps.vault.models import Chunk, Document, Edition


def index_document(
    *,
    document: Document,
    chunks: Sequence[Chunk],
    is_new: bool,
    edition: Edition | None = None,
    **_: Any,
) -> None:
    if not is_new:
        drop_document(document=document)
    if edition:
        indexing.add_edition(document=document, edition=edition)
    else:
        indexing.add_to_index(document=document, chunks=chunks)


def drop_document(*, document: Document, **_: Any) -> None:
    indexing.remove_from_index(document=document)
    forget_document(document=document)


def forget_document(*, document: Document, **_: Any) -> None:
    memory.forget_document(document.user_id, document.pk)


def export_memory(*, user_id: int, **_: Any) -> dict[str, Any]:
    return {"research_memory": memory.export(user_id)}

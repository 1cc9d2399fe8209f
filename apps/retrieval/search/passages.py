"""Loads passages. Each query checks the owner again, and that the document is searchable."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from apps.core import sql
from apps.retrieval.types import Passage, Scope
from apps.vault.models import in_use

_PASSAGES = f"""
    SELECT chunk.id, document.id, document.title, chunk.page, chunk.text, chunk.heading,
        coalesce(nullif(document.path, ''), document.file_name), coalesce(library.name, '')
    FROM vault_chunk chunk JOIN vault_document document ON document.id = chunk.document_id
    LEFT JOIN vault_library library ON library.holder_id = document.user_id
    WHERE document.user_id = ANY(%s) AND document.searchable AND chunk.id = ANY(%s::bigint[])
        AND {in_use("chunk")}
"""
_DOCUMENTS = """
    SELECT document.id, document.title FROM vault_document document {join}
    WHERE document.user_id = ANY(%(owners)s) AND document.searchable AND {condition}
        AND (%(chosen)s::uuid[] IS NULL OR document.id = ANY(%(chosen)s::uuid[]))
    ORDER BY document.created_at DESC LIMIT %(limit)s
"""
_NEWEST = _DOCUMENTS.format(join="", condition="true")
_NAMED = _DOCUMENTS.format(
    join="JOIN retrieval_indexeddocument indexed ON indexed.document_id = document.id",
    condition="indexed.user_id = ANY(%(owners)s)"
    " AND indexed.name = ANY(string_to_array(%(names)s, E'\\n'))",
)
_CHUNK_IDS = f"""
    SELECT id FROM vault_chunk chunk
    WHERE document_id = %s AND user_id = ANY(%s) AND {in_use("chunk")} ORDER BY position
"""


def load(scope: Scope, chunk_ids: Sequence[int]) -> list[Passage]:
    """In the order asked, without any that have gone or lie outside the scope."""
    if not chunk_ids:
        return []
    rows = sql.rows(_PASSAGES, [scope.owner_ids, list(chunk_ids)])
    found = {row[0]: Passage(*row) for row in rows}
    ordered = (found[chunk_id] for chunk_id in chunk_ids if chunk_id in found)
    return [passage for passage in ordered if scope.includes(passage.document_id)]


def chunk_ids_of(scope: Scope, document_id: UUID) -> list[int]:
    return [chunk_id for (chunk_id,) in sql.rows(_CHUNK_IDS, [document_id, scope.owner_ids])]


def newest_documents(scope: Scope, limit: int) -> dict[UUID, str]:
    return _titles(_NEWEST, scope, limit=limit)


def documents_named(scope: Scope, names: Collection[str], limit: int) -> dict[UUID, str]:
    return _titles(_NAMED, scope, names="\n".join(names), limit=limit)


def _titles(statement: str, scope: Scope, **values: Any) -> dict[UUID, str]:
    chosen = None if scope.document_ids is None else list(scope.document_ids)
    return dict(sql.rows(statement, {"owners": scope.owner_ids, "chosen": chosen, **values}))

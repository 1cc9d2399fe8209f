"""An exact scan of the owners' vectors. An approximate index would filter by owner too late."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from django.db import DataError

from apps.core import sql
from apps.core.vectors import literal
from apps.providers.embedding.scale import scale_of
from apps.providers.query import Query
from apps.retrieval.types import Scope
from apps.vault.models import in_use

logger = logging.getLogger(__name__)

_SCAN = """
    SELECT id, document_id, embedding <#> %(vector)s::halfvec AS distance FROM vault_chunk
    WHERE user_id = ANY(%(owners)s) AND embedder = %(embedder)s AND {condition}
"""
_SEARCHABLE = f"""{in_use("vault_chunk")} AND document_id NOT IN (
    SELECT id FROM vault_document WHERE user_id = ANY(%(owners)s) AND NOT searchable
)"""
_NEAREST = "{scan} ORDER BY distance LIMIT %(limit)s"
_NEAREST_OF_EACH = """
    SELECT id, document_id, distance FROM (
        SELECT *, row_number() OVER (PARTITION BY document_id ORDER BY distance) AS place
        FROM ({scan} OFFSET 0) scanned
    ) placed WHERE place <= 3 ORDER BY distance LIMIT %(limit)s
"""
# One row of arrays reaches Python much sooner than hundreds of rows.
_AS_ARRAYS = """
    SELECT array_agg(id), string_agg(document_id::text, ' '), array_agg(-distance)
    FROM (({nearest}) UNION ALL ({named})) found HAVING count(*) > 0
"""


class Neighbour(NamedTuple):
    document: str
    closeness: float


def nearest_chunks(
    scope: Scope, query: Query, *, limit: int, documents_wanted: int, also: Sequence[int] = ()
) -> dict[int, Neighbour]:
    """The nearest chunks, and those in `also`. Empty while the embedder is of no use."""
    found = _fetch(_NEAREST, scope, query, limit, also)
    is_crowded = len({neighbour.document for neighbour in found.values()}) < documents_wanted
    if is_crowded and len(found) >= limit:
        found |= _fetch(_NEAREST_OF_EACH, scope, query, limit, ())
    return found


def _fetch(
    nearest: str, scope: Scope, query: Query, limit: int, also: Sequence[int]
) -> dict[int, Neighbour]:
    if query.vector is None or (scale := scale_of(query.embedder)) is None:
        return {}
    chosen = " AND document_id = ANY(%(documents)s)" if scope.is_limited else ""
    statement = _AS_ARRAYS.format(
        nearest=nearest.format(scan=_SCAN.format(condition=_SEARCHABLE + chosen)),
        named=_SCAN.format(condition="id = ANY(%(also)s::bigint[])"),
    )
    values = {
        "vector": literal(query.vector),
        "owners": scope.owner_ids,
        "embedder": query.embedder.id,
        "documents": list(scope.document_ids or ()),
        "limit": limit,
        "also": list(also),
    }
    try:
        found = sql.rows(statement, values)
    except DataError:
        logger.warning("The embedder's width has changed under the same name. Run reembed.")
        return {}
    return {
        chunk: Neighbour(document, scale.strength(cosine))
        for chunks, documents, cosines in found
        for chunk, document, cosine in zip(chunks, documents.split(), cosines, strict=True)
    }

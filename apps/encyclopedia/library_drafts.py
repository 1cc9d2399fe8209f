"""Users' drafts that were made from libraries.

A library's change does not reach its readers' cached answers until those are next served, so
whatever lists or approves such a draft asks here whether it still stands.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from apps.answercache.citing.services import choose_passage
from apps.answercache.models import AnswerCache
from apps.core import sql
from apps.core.errors import Conflict
from apps.encyclopedia.integrity.claims import claims_in
from apps.encyclopedia.models import Entry
from apps.providers import registry
from apps.providers.embedding.scale import presumed_scale
from apps.vault.libraries.access import readable_by
from apps.vault.models import Chunk, in_use

_NEWER_TEXT = f"""
    SELECT DISTINCT draft.id, document.user_id FROM encyclopedia_entry draft
    JOIN vault_document document ON document.updated_at > draft.created_at AND document.searchable
    JOIN vault_library library ON library.holder_id = document.user_id
    JOIN vault_chunk chunk ON chunk.document_id = document.id AND {in_use("chunk")}
    WHERE draft.id = ANY(%(drafts)s) AND CASE
        WHEN draft.embedder = %(embedder)s AND chunk.embedder = %(embedder)s
        THEN -(chunk.embedding <#> draft.embedding) >= %(near)s END
"""


def cites_only_libraries(cached: AnswerCache) -> bool:
    read = cached.library_sources or {}
    return all(it.get("library") and it["document_id"] in read for it in cached.citations)


def without_outdated(drafts: QuerySet[Entry]) -> QuerySet[Entry]:
    """Leaves out those whose sources have changed, have a rival, or are closed to their owners."""
    rows = drafts.filter(library_sources__isnull=False).values_list(
        "pk", "owner", "library_sources"
    )
    made = [(pk, owner_id, list(sources.values())) for pk, owner_id, sources in rows if sources]
    if not made:
        return drafts
    wanted = {chunk_id for *_, chunk_ids in made for chunk_id in chunk_ids}
    in_service = Chunk.objects.filter(pk__in=wanted, document__searchable=True)
    holders, libraries_of = dict(in_service.values_list("pk", "user_id")), cache(readable_by)
    outdated = [
        pk
        for pk, owner_id, chunk_ids in made
        if any(holders.get(it) not in libraries_of(owner_id).holder_ids for it in chunk_ids)
    ]
    owners = {pk: owner_id for pk, owner_id, _ in made}
    outdated += [
        pk
        for pk, holder_id in _with_newer_text(list(owners))
        if holder_id in libraries_of(owners[pk]).holder_ids
    ]
    return drafts.exclude(pk__in=outdated)


def chunks_cited(draft: Entry) -> dict[int, int]:
    """By number. A sentence without a marker may rest on any document that the model was shown."""
    chunks = {cited["number"]: _chunk_of(cited) for cited in draft.citations}
    if any(not claim.cited for claim in claims_in(draft.answer)):
        named = {cited["document_id"] for cited in draft.citations}
        others = [it for key, it in (draft.library_sources or {}).items() if key not in named]
        chunks |= dict(enumerate(others, max(chunks, default=0) + 1))
    return chunks


def choose_passages(draft: Entry) -> list[int]:
    """What the draft is to cite once it is the staff's."""
    chunks = chunks_cited(draft) if draft.library_sources else {}
    return [choose_passage(chunk_id=chunk, number=number).pk for number, chunk in chunks.items()]


def erase(*, document_ids: Sequence[UUID], **_: Any) -> None:
    """Drafts that have ended hold the documents' text too."""
    Entry.objects.filter(library_sources__has_any_keys=list(map(str, document_ids))).delete()


def _with_newer_text(draft_ids: list[UUID]) -> list[tuple[Any, ...]]:
    """Each draft and library that has had text on its subject since. It needs no model."""
    embedder_id = registry.embedder().id
    near = presumed_scale(embedder_id).to_passage(settings.CACHE_TOPIC_SIMILARITY)
    return sql.rows(_NEWER_TEXT, {"drafts": draft_ids, "embedder": embedder_id, "near": near})


def _chunk_of(citation: dict[str, Any]) -> int:
    chunks = Chunk.objects.filter(
        document_id=citation["document_id"],
        heading=citation.get("heading", ""),
        text__contains=citation["excerpt"],
    )
    if chunk_id := chunks.order_by("position").values_list("pk", flat=True).first():
        return chunk_id
    raise Conflict("A passage that this draft cites has changed, so it cannot be used.")

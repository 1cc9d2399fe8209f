"""Keeps the inventory in step with the vault, inside the document's own transaction."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from django.utils import timezone

from apps.core import sql
from apps.core.queue import enqueue
from apps.inventory import clusters, summaries, tasks
from apps.inventory.digests import Digest, digest_of, vectors_of
from apps.inventory.models import DocumentInventory
from apps.providers import registry
from apps.vault.models import Chunk, Document
from apps.vault.selectors import is_in_a_library
from apps.vault.stored_chunks import Prepared


def add_document(
    *,
    document: Document,
    chunks: Sequence[Chunk],
    is_new: bool,
    prepared: Prepared | None = None,
    **_: Any,
) -> None:
    now = timezone.now()
    # Nobody is shown a library's summaries, so no model is paid for them.
    is_wanted = registry.fast_model() and not is_in_a_library(document)
    due_at = now + summaries.RETRY_AFTER if is_wanted else None
    row = record_document(
        document=document,
        chunks=chunks,
        is_new=is_new,
        summary_due_at=due_at,
        now=now,
        digest=cast(Digest | None, (prepared or {}).get(digest_of)),
    )
    if due_at:
        enqueue(tasks.improve_summary, row.id)


def record_document(
    *,
    document: Document,
    chunks: Sequence[Chunk],
    is_new: bool,
    summary_due_at: datetime | None,
    now: datetime,
    digest: Digest | None = None,
) -> DocumentInventory:
    if not is_new:
        forget_document(document=document)
    digest = digest or digest_of(document=document, chunks=chunks)
    row = DocumentInventory(
        user_id=document.user_id,
        document_id=document.id,
        title=document.title,
        file_name=document.file_name,
        path=document.path,
        file_type=document.file_type,
        uploaded_at=document.created_at,
        indexed_at=now,
        auto_summary=digest.description.summary,
        topic_tags=digest.description.tags,
        summary_due_at=summary_due_at,
        embedder=digest.embedder,
        cluster_centroid=digest.centroid,
        facet_vectors=digest.facets.vectors,
        facet_sizes=digest.facets.sizes,
        key_terms=digest.facets.key_terms,
    )
    _save_in_cluster(row, now)
    return row


def forget_document(*, document: Document, **_: Any) -> None:
    """Remove the row, and whatever its tags gave to a cluster's name."""
    rows = DocumentInventory.objects.filter(document_id=document.id)
    for cluster_id in rows.values_list("topic_cluster_id", flat=True):
        rows.delete()
        clusters.refresh(user_id=document.user_id, cluster_id=cluster_id)


def adopt_new_vectors(*, document: Document, chunks: Sequence[Chunk], **_: Any) -> None:
    """Remake the centroid and facets of a re-embedded document. Its words stay."""
    for row in DocumentInventory.objects.filter(document_id=document.id):
        old_cluster_id = row.topic_cluster_id
        row.embedder = chunks[0].embedder
        row.cluster_centroid, row.facet_vectors = vectors_of(chunks)
        _save_in_cluster(row, timezone.now())
        clusters.refresh(user_id=row.user_id, cluster_id=old_cluster_id)


def _save_in_cluster(row: DocumentInventory, now: datetime) -> None:
    placement = clusters.place(
        user_id=row.user_id,
        centroid=row.cluster_centroid,
        embedder_id=row.embedder,
        tags=row.topic_tags,
        now=now,
    )
    row.topic_cluster_id = placement.cluster_id
    row.is_rebalanced = False
    if row.pk:
        row.save()
    else:
        sql.insert(row)
    if placement.needs_refresh:
        clusters.refresh(user_id=row.user_id, cluster_id=placement.cluster_id)

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from apps.core.queue import enqueue
from apps.inventory import selectors, services, summaries, tasks
from apps.inventory.serializers import ClusterSerializer, InventorySerializer
from apps.providers import registry
from apps.vault.models import Chunk, Document


def on_document_indexed(
    *, document: Document, chunks: Sequence[Chunk], is_new: bool, **kwargs: Any
) -> None:
    now = timezone.now()
    due_at = now + summaries.RETRY_AFTER if registry.fast_model() else None
    row = services.record_document(
        document=document, chunks=chunks, is_new=is_new, summary_due_at=due_at, now=now
    )
    if due_at:
        enqueue(tasks.improve_summary, row.id)


def on_document_deleting(*, document: Document, **kwargs: Any) -> None:
    services.forget_document(document=document)


def on_document_reembedded(*, document: Document, chunks: Sequence[Chunk], **kwargs: Any) -> None:
    services.adopt_new_vectors(document=document, chunks=chunks, now=timezone.now())


def on_export_requested(*, user_id: int, **kwargs: Any) -> dict[str, Any]:
    return {
        "inventory": InventorySerializer(selectors.inventory_of(user_id), many=True).data,
        "clusters": ClusterSerializer(selectors.clusters_of(user_id), many=True).data,
    }

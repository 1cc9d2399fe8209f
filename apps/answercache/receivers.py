from collections.abc import Sequence
from functools import partial
from typing import Any

from django.utils import timezone

from apps.answercache import export
from apps.answercache.faq import fitting
from apps.answercache.invalidation import documents
from apps.answercache.models import Override, Phrasing, PhrasingKind
from apps.providers.embedding.reembedding import Progress, reembed
from apps.vault.models import Chunk, Document


def on_document_changed(*, document: Document, **_: Any) -> None:
    documents.invalidate_citing(document=document, now=timezone.now())


def on_document_indexed(
    *, document: Document, chunks: Sequence[Chunk], is_new: bool, **_: Any
) -> None:
    now = timezone.now()
    if not is_new:
        documents.invalidate_citing(document=document, now=now)
    documents.invalidate_on_topic(document=document, chunks=chunks, now=now)


def on_document_restored(*, document: Document, **_: Any) -> None:
    """Answers written while it was out of the search never saw it, as if it were new."""
    chunks = list(document.chunks.all())
    documents.invalidate_on_topic(document=document, chunks=chunks, now=timezone.now())


def on_document_deleting(*, document: Document, **_: Any) -> None:
    documents.erase_citing(document=document, now=timezone.now())


def on_export_requested(*, user_id: int, **_: Any) -> dict[str, Any]:
    return export.export(user_id)


def on_reembed_requested(*, progress: Progress, **_: Any) -> None:
    reembed(Phrasing.objects.filter(user=None), report=partial(progress, "FAQ wordings"))
    fitting.refit(now=timezone.now())
    reembed(Override.objects.all(), report=partial(progress, "Staff's corrections"))
    cached = Phrasing.objects.filter(kind=PhrasingKind.QUESTION)
    reembed(cached, report=partial(progress, "Cached questions"))

"""Gives chunks the current embedder's vectors. Their text stays, so cached answers do too."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from uuid import UUID

from django.db import transaction
from django.db.models import F

from apps.core import versions
from apps.providers import registry
from apps.providers.embedding.reembedding import Progress, reembed
from apps.vault import chunking, signals
from apps.vault.models import Chunk, Document
from apps.vault.stored_chunks import PAGE, chunks_in_use


def reembed_all(*, progress: Progress, **_: object) -> None:
    lacking = Chunk.objects.exclude(embedder=registry.embedder().id)
    ids = list(lacking.order_by("document_id").values_list("document_id", flat=True).distinct())
    for done, document_id in enumerate(ids, start=1):
        _reembed_document(document_id)
        progress("Documents", done, len(ids))


def _reembed_document(document_id: UUID) -> None:
    """A page at a time, so that neither the lock nor the memory follows the document's length."""
    embedder = registry.embedder()
    lead_of = lru_cache(1)(partial(chunking.lead_of, window=embedder))
    own = Chunk.objects.filter(document_id=document_id).select_related("document")
    lacking = own.exclude(embedder=embedder.id).annotate(start=F("position") / PAGE * PAGE)
    starts = sorted(lacking.values_list("start", flat=True).distinct())
    for start in starts:
        reembed(
            own.filter(position__gte=start, position__lt=start + PAGE),
            heading=lambda chunk: lead_of(chunk.document.title, chunk.heading),
            batch_by="document_id",
            saving=partial(_one_page, is_last=start == starts[-1]),
        )


@contextmanager
def _one_page(batch: list[Chunk], *, is_last: bool) -> Iterator[None]:
    with transaction.atomic():
        versions.bump_own("vault", batch[0].user_id)
        yield
        # No row is left if the document was replaced or deleted meanwhile.
        if is_last and Chunk.objects.filter(pk=batch[0].pk).exists():
            document = Document.objects.get(pk=batch[0].document_id)
            chunks = chunks_in_use(document)
            signals.document_reembedded.send(Document, document=document, chunks=chunks)

"""Gives chunks the current embedder's vectors. Their text stays, so cached answers do too."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from django.db import transaction

from apps.core import versions
from apps.providers import registry
from apps.providers.embedding.reembedding import Progress, reembed
from apps.vault import chunking, signals
from apps.vault.models import Chunk, Document


def reembed_all(*, progress: Progress, **_: object) -> None:
    lead_of = lru_cache(1)(partial(chunking.lead_of, window=registry.embedder()))
    reembed(
        Chunk.objects.select_related("document"),
        heading=lambda chunk: lead_of(chunk.document.title, chunk.heading),
        batch_by="document_id",
        saving=_one_document,
        report=partial(progress, "Documents"),
    )


@contextmanager
def _one_document(batch: list[Chunk]) -> Iterator[None]:
    with transaction.atomic():
        versions.bump_own("vault", batch[0].user_id)
        yield
        # No row is left if the document was replaced or deleted meanwhile.
        if document := Document.objects.filter(chunks=batch[0]).first():
            chunks = list(document.chunks.order_by("position"))
            signals.document_reembedded.send(Document, document=document, chunks=chunks)

"""Gives chunks the current embedder's vectors. Their text stays, so cached answers do too."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction

from apps.core import sql, versions
from apps.providers import registry
from apps.providers.types import Embedder
from apps.vault import signals
from apps.vault.indexing import embed_passages
from apps.vault.models import Chunk, Document

Progress = Callable[[str, int, int], None]


def reembed_all(*, progress: Progress) -> None:
    """One transaction a document, so an interrupted run carries on where it stopped."""
    embedder = registry.embedder()
    outdated = Chunk.objects.exclude(embedder=embedder.id)
    document_ids = list(outdated.values_list("document_id", flat=True).distinct())
    for done, document_id in enumerate(document_ids, start=1):
        _reembed(document_id, embedder)
        progress("Documents", done, len(document_ids))


def _reembed(document_id: UUID, embedder: Embedder) -> None:
    document = Document.objects.filter(pk=document_id).first()
    if document is None:
        return
    chunks = list(document.chunks.defer("embedding").order_by("position"))
    sql.release_connection()
    vectors = embed_passages(embedder, document.title, [chunk.text for chunk in chunks])
    for chunk, vector in zip(chunks, vectors, strict=True):
        chunk.embedding, chunk.embedder = vector, embedder.id
    with transaction.atomic():
        versions.bump_own("vault", document.user_id)
        # No row is left to update if the document was replaced or deleted meanwhile.
        if Chunk.objects.bulk_update(chunks, ["embedding", "embedder"], batch_size=200):
            document.refresh_from_db()
            signals.document_reembedded.send(Document, document=document, chunks=chunks)

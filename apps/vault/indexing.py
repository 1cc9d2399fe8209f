"""Extracts, chunks and embeds a waiting revision, then makes it current in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django import db
from django.conf import settings
from django.utils import timezone

from apps.core import sql
from apps.core.errors import AppError, Unavailable
from apps.core.vectors import Vector
from apps.providers import registry
from apps.providers.types import Embedder, ModelError
from apps.vault import chunking, files, revisions, uploads
from apps.vault.claims import MAX_ATTEMPTS, Claim, ClaimLost
from apps.vault.extraction.sandbox import extract_bounded
from apps.vault.extraction.types import Extracted, Limits
from apps.vault.models import Chunk

BATCH_SIZE = 64
QUICK_RETRY_SECONDS = 3
# After the quick attempts, an outage is waited out with pauses that double: 17 hours in all.
_FIRST_PAUSE = timedelta(seconds=30)
_LATE_ATTEMPTS = 11


def index_revision(revision_id: UUID | str) -> bool:
    """Safe to call twice, or too late. True if it should be called again in a moment."""
    claim = Claim.take(revision_id)
    if claim is None:
        return False
    with suppress(ClaimLost), claim.heartbeat():
        try:
            _index(claim)
        except AppError as error:
            return _handle_failure(claim, error)
        except (ClaimLost, db.OperationalError, db.InterfaceError):
            raise  # When the database is back, the lapsed lease brings another attempt.
        except Exception:
            with claim.settling() as revision:
                revisions.fail(revision, "Indexing failed on our side, and the cause was logged.")
            raise
    return False


def embed_passages(embedder: Embedder, title: str, texts: Sequence[str]) -> Iterator[Vector]:
    heading = chunking.heading_of(title, embedder)
    for start in range(0, len(texts), BATCH_SIZE):
        yield from embedder.embed([heading + text for text in texts[start : start + BATCH_SIZE]])


def _index(claim: Claim) -> None:
    sql.release_connection()
    content = files.read(str(claim.revision.file))
    extension = uploads.extension_of(claim.revision.file_name)
    extracted = extract_bounded(content, extension, _limits())
    chunks = _embedded_chunks(claim, extracted)
    while chunks[0].embedder != registry.embedder().id:
        chunks = _embedded_chunks(claim, extracted)
    with claim.settling() as revision:
        revisions.make_current(revision, extracted, chunks)


def _embedded_chunks(claim: Claim, extracted: Extracted) -> list[Chunk]:
    embedder, title = registry.embedder(), claim.revision.title
    passages = chunking.split(extracted.sections, title, embedder)
    vectors = embed_passages(embedder, title, [passage.text for passage in passages])
    chunks = []
    for position, (passage, vector) in enumerate(zip(passages, vectors, strict=True)):
        claim.check()
        chunks.append(
            Chunk(
                document_id=claim.revision.document_id,
                user_id=claim.user_id,
                position=position,
                page=passage.page,
                text=passage.text,
                embedding=vector,
                embedder=embedder.id,
            )
        )
    return chunks


def _handle_failure(claim: Claim, error: AppError) -> bool:
    is_embedder_down = isinstance(error, ModelError) and not error.is_permanent
    may_pass = is_embedder_down or isinstance(error, Unavailable)
    late_attempts = claim.revision.attempts - MAX_ATTEMPTS
    if may_pass and late_attempts < 0:
        claim.release()
        return True
    message, retry_at = error.message, None
    if may_pass and late_attempts < _LATE_ATTEMPTS:
        message += " Indexing will be tried again."
        retry_at = timezone.now() + _FIRST_PAUSE * 2**late_attempts
    with claim.settling() as revision:
        revisions.fail(revision, message, retry_at=retry_at)
    return False


def _limits() -> Limits:
    return Limits(
        unpacked_mb=settings.MAX_UNPACKED_MB,
        pages=settings.MAX_PAGES,
        seconds=settings.EXTRACTION_SECONDS,
        memory_mb=settings.EXTRACTION_MEMORY_MB,
    )

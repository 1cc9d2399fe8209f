"""Extracts, chunks and embeds waiting revisions, then makes them current in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django import db
from django.conf import settings

from apps.core import sql
from apps.core.errors import AppError, Unavailable
from apps.core.vectors import Vector
from apps.formats.documents.sandbox import extract_bounded
from apps.formats.documents.types import Extracted, Limits
from apps.providers import registry
from apps.providers.embedding.scale import scale_of
from apps.providers.types import Embedder, ModelError
from apps.vault import chunking, revisions, storage, uploads
from apps.vault.indexing import heartbeat, retries
from apps.vault.models import Chunk, Revision
from apps.vault.revisions import Claim, ClaimLost

BATCH_SIZE = 64
# When the database is back, the lapsed lease brings another attempt.
DATABASE_DOWN = (db.OperationalError, db.InterfaceError)
OUR_FAULT = "Indexing failed on our side, and the cause was logged."


class _Piece(NamedTuple):
    claim: Claim
    position: int
    passage: chunking.Passage
    lead: str


def index_revisions(revision_ids: Sequence[UUID | str]) -> list[UUID]:
    """Index one owner's revisions. Safe to repeat. Gives those to try again in a moment."""
    held = revisions.take(revision_ids)
    if not held:
        return []
    with heartbeat.renewing(held):
        if len(held) > 1 and _index_together(held):
            return []
        return [claim.revision.pk for claim in held if _index_alone(claim)]


def _index_together(held: Sequence[Claim]) -> bool:
    try:
        _index(held)
    except DATABASE_DOWN:
        raise
    except Exception:  # Each is then tried alone, where the one at fault fails with its cause.
        return False
    return True


def _index_alone(claim: Claim) -> bool:
    with suppress(ClaimLost):
        try:
            _index([claim])
        except AppError as error:
            return retries.retry_or_fail(claim, error.message, most_attempts=_most_attempts(error))
        except (ClaimLost, *DATABASE_DOWN):
            raise
        except Exception:
            revisions.fail(claim, OUR_FAULT)
            raise
    return False


def _index(held: Sequence[Claim]) -> None:
    sql.release_connection()
    texts = {claim: extract(claim.revision) for claim in held}
    revisions.make_current(texts, chunks_of(texts))


def chunks_of(texts: dict[Claim, Extracted]) -> dict[Claim, list[Chunk]]:
    """Embedded, and not yet saved."""
    embedder = registry.embedder()
    chunks = _embedded_chunks(texts, embedder)
    while embedder.id != registry.embedder().id:
        embedder = registry.embedder()
        chunks = _embedded_chunks(texts, embedder)
    scale_of(embedder)  # Invalidation needs it, and cannot embed inside its transaction.
    return chunks


def extract(revision: Revision) -> Extracted:
    content = storage.read(str(revision.file))
    return extract_bounded(content, uploads.extension_of(revision.file_name), limits())


def _embedded_chunks(texts: dict[Claim, Extracted], embedder: Embedder) -> dict[Claim, list[Chunk]]:
    """The files share the embedder's batches, so that short ones too use all of its threads."""
    pieces = [piece for claim, text in texts.items() for piece in _pieces(claim, text, embedder)]
    vectors = _embed(embedder, [piece.lead + piece.passage.text for piece in pieces])
    chunks: dict[Claim, list[Chunk]] = {claim: [] for claim in texts}
    for (claim, position, passage, _), vector in zip(pieces, vectors, strict=True):
        if claim.is_lost:
            raise ClaimLost
        chunks[claim].append(
            Chunk(
                document_id=claim.revision.document_id,
                user_id=claim.user_id,
                position=position,
                page=passage.page,
                heading=passage.heading,
                text=passage.text,
                embedding=vector,
                embedder=embedder.id,
            )
        )
    return chunks


def _pieces(claim: Claim, extracted: Extracted, embedder: Embedder) -> list[_Piece]:
    title = revisions.title_for(claim.revision, extracted)
    lead_of = cache(lambda heading: chunking.lead_of(title, heading, embedder))
    passages = enumerate(chunking.split(extracted.blocks, title, embedder))
    return [_Piece(claim, position, it, lead_of(it.heading)) for position, it in passages]


def _embed(embedder: Embedder, texts: Sequence[str]) -> Iterator[Vector]:
    for start in range(0, len(texts), BATCH_SIZE):
        yield from embedder.embed(texts[start : start + BATCH_SIZE])


def _most_attempts(error: AppError) -> int:
    is_embedder_down = isinstance(error, ModelError) and not error.is_permanent
    return retries.OUTAGE_ATTEMPTS if is_embedder_down or isinstance(error, Unavailable) else 1


def limits() -> Limits:
    return Limits(
        unpacked_mb=settings.MAX_UNPACKED_MB,
        pages=settings.MAX_PAGES,
        seconds=settings.EXTRACTION_SECONDS,
        memory_mb=settings.EXTRACTION_MEMORY_MB,
    )

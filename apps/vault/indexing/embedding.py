"""From blocks of text to chunks with their vectors."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from apps.core.vectors import Vector
from apps.formats.documents.types import Extracted
from apps.providers import registry
from apps.providers.embedding.scale import scale_of
from apps.providers.types import Embedder
from apps.vault import chunking, revisions
from apps.vault.models import Chunk
from apps.vault.revisions import Claim, ClaimLost

BATCH_SIZE = 64


class _Piece(NamedTuple):
    claim: Claim
    position: int
    passage: chunking.Passage
    lead: str


def chunks_of(texts: dict[Claim, Extracted]) -> dict[Claim, list[Chunk]]:
    """Embedded, and not yet saved."""
    embedder = registry.embedder()
    chunks = _embedded_chunks(texts, embedder)
    while embedder.id != registry.embedder().id:
        embedder = registry.embedder()
        chunks = _embedded_chunks(texts, embedder)
    scale_of(embedder)  # Invalidation needs it, and cannot embed inside its transaction.
    return chunks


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

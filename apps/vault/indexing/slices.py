"""Builds a long text's edition. Each step commits, so any job can go on where another stopped.

A step writes first and locks the vault last, so the owner's other changes wait only for its commit.
"""

from collections.abc import Iterable
from dataclasses import replace

from django.conf import settings
from django.db import transaction

from apps.core import disk, sql
from apps.formats.documents.types import Block, Extracted
from apps.providers import registry
from apps.providers.embedding.scale import scale_of
from apps.vault import editions, revisions, signals
from apps.vault.indexing import embedding, slicing
from apps.vault.models import Chunk, Document, Edition, Slice
from apps.vault.revisions import Claim, ClaimLost
from apps.vault.stored_chunks import PreparedChunks


def under_way(claim: Claim) -> Edition | None:
    """One to go on with: it was read to the end, and its vectors are the present embedder's."""
    built = editions.being_built(claim.revision)
    return built.filter(slice_count__gt=0, embedder=registry.embedder().id).first()


def begin(claim: Claim, facts: Extracted, blocks: Iterable[Block]) -> Edition:
    """Stores the text as slices that wait to be indexed."""
    with transaction.atomic():
        revisions.confirm(claim)
        editions.discard(editions.being_built(claim.revision))
        edition = Edition.objects.create(
            document_id=claim.revision.document_id,
            revision=claim.revision,
            embedder=registry.embedder().id,
            own_title=facts.title,
            file_type=facts.file_type,
            warnings=facts.warnings,
        )
    count = 0
    for count, part in enumerate(slicing.parts_of(blocks), start=1):
        _require_room()
        with transaction.atomic():
            stored = list(map(vars, part.blocks))
            Slice.objects.create(edition=edition, number=count - 1, text=part.text, blocks=stored)
            _record(claim, edition)
    with transaction.atomic():
        _record(claim, edition, slice_count=count)
    return edition


def index_next(claim: Claim, edition: Edition) -> bool:
    """False, with nothing saved, if the embedder has changed since the edition was begun."""
    _require_room()
    text = replace(facts_of(edition), blocks=blocks_of(edition, edition.slices_done))
    sql.release_connection()
    chunks = embedding.chunks_of({claim: text})[claim]
    if any(chunk.embedder != edition.embedder for chunk in chunks):
        return False
    for chunk in chunks:
        chunk.edition, chunk.position = edition, edition.chunk_count + chunk.position
    document, number = _as_it_will_be(claim, edition), edition.slices_done
    with transaction.atomic():
        Chunk.objects.bulk_create(chunks, batch_size=500)
        signals.slice_indexed.send(Document, document=document, edition=edition, chunks=chunks)
        _record(
            claim, edition, slices_done=number + 1, chunk_count=edition.chunk_count + len(chunks)
        )
        edition.slices.filter(number=number).update(blocks=[])
    return True


def prepare(claim: Claim, edition: Edition) -> PreparedChunks:
    """Lets receivers go through all the chunks now, while no lock is held."""
    scale_of(registry.embedder())  # This process may have embedded none of them.
    chunks, document = PreparedChunks(edition), _as_it_will_be(claim, edition)
    try:
        replies = signals.edition_completed.send(Document, document=document, chunks=chunks)
    except Chunk.DoesNotExist as error:
        raise ClaimLost from error
    chunks.prepared = dict(replies)
    return chunks


def facts_of(edition: Edition) -> Extracted:
    return Extracted([], edition.warnings, edition.file_type, edition.own_title)


def blocks_of(edition: Edition, number: int) -> list[Block]:
    for stored in edition.slices.filter(number=number).values_list("blocks", flat=True):
        return list(map(Block.from_json, stored))
    raise ClaimLost


def _require_room() -> None:
    """An import must not use up what was kept back for everyone's questions."""
    if "postgres" in settings.EMBEDDED_SERVERS and disk.is_full(settings.HOME):
        raise disk.DiskFull


def _record(claim: Claim, edition: Edition, **changes: int) -> None:
    revisions.confirm(claim, got_further="slices_done" in changes)
    if not editions.advance(edition, **changes):
        raise ClaimLost


def _as_it_will_be(claim: Claim, edition: Edition) -> Document:
    revision = claim.revision
    return Document(
        pk=revision.document_id,
        user_id=claim.user_id,
        title=revisions.title_for(revision, facts_of(edition)),
        file_name=revision.file_name,
        path=revision.path,
    )

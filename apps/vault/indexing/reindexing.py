"""Reads stored files again with today's readers, while their documents stay in service.

Nothing is claimed, and a long text is built out of sight. The result is put in use in one
transaction, and only if the revision still stands as it did, so a replacement or deletion wins.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models.functions import MD5
from django.utils import timezone

from apps.core import sql, versions
from apps.core.errors import AppError, Unavailable
from apps.formats.documents.types import UNSUPPORTED, Block, Extracted
from apps.providers import registry
from apps.vault import chunking, editions, revisions, selectors, services
from apps.vault.indexing import embedding, job, slices
from apps.vault.models import Chunk, Document, Edition, Revision, Stage, State, Status
from apps.vault.revisions import Claim, ClaimLost

logger = logging.getLogger(__name__)

_READ_AS_TEXT = {"txt", "md", "csv", "tsv", "json", "html"}
_TEXT_KEPT = "The file could not be read again, so its earlier text is still in use."


class Outcome(StrEnum):
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    # It is being indexed anyway, or was replaced or deleted meanwhile.
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    # The errors, or any warnings that are new.
    notes: Sequence[str] = ()


def reindex(document_id: UUID) -> Report:
    rows = Revision.objects.filter(document_id=document_id).select_related("document")
    held = {revision.state: revision for revision in rows}
    if not held or State.WAITING in held:
        return Report(Outcome.SKIPPED)
    try:
        if failed := held.get(State.FAILED):
            return _try_again(failed, held.get(State.CURRENT))
        return _refresh(held[State.CURRENT])
    except ClaimLost:
        return Report(Outcome.SKIPPED)
    except AppError as error:
        return Report(Outcome.FAILED, [error.message])
    except job.DATABASE_DOWN:
        raise
    except Exception:  # One document must not keep the rest from being read.
        logger.exception("Could not reindex document %s", document_id)
        return Report(Outcome.FAILED, [job.OUR_FAULT])
    finally:
        editions.discard_idle(Edition.objects.filter(document_id=document_id))
        editions.erase_discarded()


def _try_again(failed: Revision, current: Revision | None) -> Report:
    """Unlike a retry, this keeps the previous version searchable unless it succeeds."""
    text = _read(failed)
    if isinstance(text, AppError):
        if current:
            _refresh(current)
        with _still(failed) as revision:
            error = revisions.error_of(revision.document, text.message)
            Document.objects.filter(pk=revision.document_id).update(error=error)
        return Report(Outcome.FAILED, [error])
    extracted, chunks = _facts(text), _embedded(failed, text)
    with _still(failed) as revision:
        revisions.reopen(revision.document, now=timezone.now())
        [claim] = revisions.take([revision.pk])
        revisions.make_current({claim: extracted}, {claim: chunks})
    return Report(Outcome.UPDATED, extracted.warnings)


def _refresh(current: Revision) -> Report:
    text = _read(current)
    if isinstance(text, AppError):
        return _give_up(current, text)
    extracted = _facts(text)
    chunks = [] if _is_as_stored(current, text) else _embedded(current, text)
    with _still(current) as revision:
        if chunks:
            revisions.swap_text(revision, extracted, chunks)
        news = _set_warnings(revision.document, [*_duplicates(revision), *extracted.warnings])
    return Report(Outcome.UPDATED if chunks else Outcome.UNCHANGED, news)


def _give_up(current: Revision, error: AppError) -> Report:
    # A binary file that was once taken for text has no earlier text worth keeping.
    if error.code == UNSUPPORTED and current.document.file_type in _READ_AS_TEXT:
        with _still(current) as revision:
            revisions.withdraw(revision, error.message)
        return Report(Outcome.FAILED, [f"{error.message} It was taken out of the search."])
    warning = f"{_TEXT_KEPT} {error.message}"
    with _still(current) as revision:
        others = [it for it in revision.document.warnings if not it.startswith(_TEXT_KEPT)]
        _set_warnings(revision.document, [*others, warning])
    return Report(Outcome.FAILED, [warning])


def _read(revision: Revision) -> Extracted | Edition | AppError:
    """Gives a fault of the file's own. An outage says nothing about the file, and is raised."""
    try:
        return job.read(_unleased(revision))
    except Unavailable as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return AppError("The stored file is missing. Upload it again.")
        raise
    except AppError as error:
        return error


def _facts(text: Extracted | Edition) -> Extracted:
    return text if isinstance(text, Extracted) else slices.facts_of(text)


def _is_as_stored(revision: Revision, text: Extracted | Edition) -> bool:
    document, title = revision.document, revisions.title_for(revision, _facts(text))
    if (title, _facts(text).file_type) != (document.title, document.file_type):
        return False
    if isinstance(text, Extracted):
        return text.text == revision.text and _has_passages(document, [text.blocks])
    live = document.editions.filter(stage=Stage.LIVE).first()
    if live is None or _digests(live) != _digests(text):
        return False
    return _has_passages(document, (slices.blocks_of(text, n) for n in range(text.slice_count)))


def _digests(edition: Edition) -> list[str]:
    return list(edition.slices.order_by("number").values_list(MD5("text"), flat=True))


def _has_passages(document: Document, parts: Iterable[list[Block]]) -> bool:
    rows = document.chunks.order_by("position").values_list("text", "page", "heading")
    start = 0
    for blocks in parts:
        passages = chunking.split(blocks, document.title, registry.embedder())
        stored = rows.filter(position__gte=start)[: len(passages)]
        if [(it.text, it.page, it.heading) for it in passages] != list(stored):
            return False
        start += len(passages)
    return not rows.filter(position__gte=start).exists()


def _embedded(revision: Revision, text: Extracted | Edition) -> Sequence[Chunk]:
    claim = _unleased(revision)
    if isinstance(text, Extracted):
        sql.release_connection()
        return embedding.chunks_of({claim: text})[claim]
    while text.slices_done < text.slice_count:
        if not slices.index_next(claim, text):
            raise ClaimLost
    return slices.prepare(claim, text)


def _unleased(revision: Revision) -> Claim:
    return Claim(revision, revision.document.user_id)


@contextmanager
def _still(revision: Revision) -> Iterator[Revision]:
    """Locks the vault, and gives the revision afresh unless something has overtaken it."""
    with transaction.atomic():
        versions.lock_vault(revision.document.user_id)
        same = Revision.objects.filter(
            pk=revision.pk,
            state=revision.state,
            is_title_chosen=revision.is_title_chosen,
            document__status__in=[Status.READY, Status.FAILED],
        )
        if not (fresh := same.select_related("document").defer("text").first()):
            raise ClaimLost
        yield fresh


def _duplicates(revision: Revision) -> list[str]:
    """The warnings about copies that still hold."""
    copies = selectors.copies_of(revision.document.user_id, revision.content_hash)
    true = set(map(services.duplicate_warning, copies))
    return [warning for warning in revision.document.warnings if warning in true]


def _set_warnings(document: Document, warnings: list[str]) -> list[str]:
    """Gives the new ones. `updated_at` stays, since answers older than that count as stale."""
    # After a failed replacement, the warnings are that file's.
    if document.status != Status.READY or warnings == document.warnings:
        return []
    Document.objects.filter(pk=document.pk).update(warnings=warnings)
    return [warning for warning in warnings if warning not in document.warnings]

"""What a change to a vault does to its owner's answers, inside the document's own transaction."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, cast
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.answercache import judge, tasks
from apps.answercache.invalidation.closeness import CachedQuestion, Passages, questions_of
from apps.answercache.invalidation.services import ERASED, Cause, invalidate
from apps.answercache.models import AnswerCache
from apps.answercache.types import Key
from apps.core.queue import enqueue
from apps.providers.embedding.scale import Scale, presumed_scale
from apps.vault.models import Chunk, Document
from apps.vault.stored_chunks import PAGE, Prepared, chunks_in_use, pages

_CONFLICT_CHECKS = 5
_NEWER_CHECKS = 20
_ON_THE_WHOLE = Q(vault_version__isnull=False)

# Compared under the owner's lock. Past this, all of the owner's answers fall instead.
_PAGES_ON_RESTORING = 8

# The entries that a text does not bear on, each with its nearest chunk's cosine and id.
Apart = dict[UUID, tuple[float, int]]


def on_changed(*, document: Document, **_: Any) -> None:
    invalidate(_citing(document), Cause.SOURCE_CHANGED, timezone.now(), str(document.pk))


def on_deleting(*, document: Document, **_: Any) -> None:
    """Entries that were invalid already still hold the document's text, so they are erased too."""
    invalidate(_citing(document), Cause.SOURCE_DELETED, timezone.now(), str(document.pk))
    _citing(document).update(**ERASED)


def on_indexed(
    *,
    document: Document,
    chunks: Sequence[Chunk],
    is_new: bool,
    prepared: Prepared | None = None,
    **_: Any,
) -> None:
    if not is_new:
        on_changed(document=document)
    _invalidate_on_topic(document, chunks, cast(Apart | None, (prepared or {}).get(compare)))


def on_restored(*, document: Document, **_: Any) -> None:
    """Answers written while it was out of the search never saw it, as if it were new."""
    chunks = chunks_in_use(document)
    is_worth_the_wait = PAGE < len(chunks) <= _PAGES_ON_RESTORING * PAGE
    apart = compare(document=document, chunks=chunks) if is_worth_the_wait else None
    _invalidate_on_topic(document, chunks, apart)


def compare(*, document: Document, chunks: Sequence[Chunk], **_: Any) -> Apart:
    """For a long text, before its transaction."""
    return _compared(document, chunks, questions_of(document.user_id, chunks[0].embedder))


def has_changed_since(moment: datetime, *, key: Key, source_ids: Collection[UUID]) -> bool:
    """Whether an answer stored at that moment would have fallen by now."""
    own = Document.objects.filter(user_id=key.user_id)
    if own.filter(pk__in=source_ids, updated_at__lt=moment).count() < len(set(source_ids)):
        return True
    newer = list(own.filter(updated_at__gte=moment, searchable=True)[: _NEWER_CHECKS + 1])
    if len(newer) > _NEWER_CHECKS:
        return True
    for document in newer:
        if len(chunks := chunks_in_use(document)) > PAGE:
            return True
        if chunks:
            vector = key.query.gist if chunks[0].embedder == key.query.embedder.id else None
            question = CachedQuestion(document.pk, key.query.text, bool(source_ids), vector)
            if _is_close(question, passages_of(document, chunks)):
                return True
    return False


def _invalidate_on_topic(
    document: Document, chunks: Sequence[Chunk], earlier: Apart | None = None
) -> None:
    """New text outdates "not found", and answers to questions that it may answer better."""
    if not chunks or not (cached := questions_of(document.user_id, chunks[0].embedder)):
        return
    # A long text is not gone through under the lock, so what it was not compared with falls.
    apart = _compared(document, chunks, cached) if len(chunks) <= PAGE else earlier or {}
    close = {question.entry_id for question in cached} - apart.keys()
    own = AnswerCache.objects.filter(
        _ON_THE_WHOLE | Q(found_nothing=True) | Q(pk__in=close), user=document.user_id
    )
    invalidate(own, Cause.DOCUMENT_ADDED, timezone.now(), str(document.pk))
    if judge.is_set():
        _queue_conflict_checks(apart, presumed_scale(chunks[0].embedder))


def _compared(document: Document, chunks: Sequence[Chunk], cached: list[CachedQuestion]) -> Apart:
    apart = {question.entry_id: (-1.0, 0) for question in cached}
    for page in pages(chunks) if cached else ():
        passages = passages_of(document, page)
        for question in (it for it in cached if it.entry_id in apart):
            if _is_close(question, passages):
                del apart[question.entry_id]
            elif question.vector is not None:
                at, cosine = passages.nearest(question.vector)
                apart[question.entry_id] = max(apart[question.entry_id], (cosine, page[at].pk))
    return apart


def passages_of(document: Document, chunks: Sequence[Chunk]) -> Passages:
    texts = [f"{document.title}\n{chunk.with_heading}" for chunk in chunks]
    vectors = np.array([chunk.embedding for chunk in chunks], dtype=np.float32)
    return Passages(texts, vectors, presumed_scale(chunks[0].embedder))


def _is_close(question: CachedQuestion, passages: Passages) -> bool:
    """An answer made from the vault claims to speak for all of it, so it goes more readily."""
    fairly_near, near = settings.CACHE_CONFLICT_SIMILARITY, settings.CACHE_TOPIC_SIMILARITY
    threshold = passages.scale.to_passage(fairly_near if question.searched_vault else near)
    return passages.bear_on(question.text, question.vector, threshold=threshold)


def _queue_conflict_checks(apart: Apart, scale: Scale) -> None:
    for entry_id in sorted(apart, key=apart.__getitem__, reverse=True)[:_CONFLICT_CHECKS]:
        cosine, chunk_id = apart[entry_id]
        if cosine >= scale.to_passage(settings.CACHE_CONFLICT_SIMILARITY):
            enqueue(tasks.check_conflict, str(entry_id), chunk_id)


def _citing(document: Document) -> QuerySet[AnswerCache]:
    own = AnswerCache.objects.filter(user_id=document.user_id)
    return own.filter(_ON_THE_WHOLE | Q(pk__in=own.filter(source_documents=document).values("pk")))

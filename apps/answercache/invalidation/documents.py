"""What a change to a vault does to its owner's answers, inside the document's own transaction."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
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
from apps.providers.embedding.scale import presumed_scale
from apps.vault.models import Chunk, Document

_CONFLICT_CHECKS = 5
_NEWER_CHECKS = 20
_ON_THE_WHOLE = Q(vault_version__isnull=False)


def on_changed(*, document: Document, **_: Any) -> None:
    invalidate(_citing(document), Cause.SOURCE_CHANGED, timezone.now(), str(document.pk))


def on_deleting(*, document: Document, **_: Any) -> None:
    """Entries that were invalid already still hold the document's text, so they are erased too."""
    invalidate(_citing(document), Cause.SOURCE_DELETED, timezone.now(), str(document.pk))
    _citing(document).update(**ERASED)


def on_indexed(*, document: Document, chunks: Sequence[Chunk], is_new: bool, **_: Any) -> None:
    if not is_new:
        on_changed(document=document)
    _invalidate_on_topic(document, chunks)


def on_restored(*, document: Document, **_: Any) -> None:
    """Answers written while it was out of the search never saw it, as if it were new."""
    _invalidate_on_topic(document, list(document.chunks.all()))


def has_changed_since(moment: datetime, *, key: Key, source_ids: Collection[UUID]) -> bool:
    """Whether an answer stored at that moment would have fallen by now."""
    own = Document.objects.filter(user_id=key.user_id)
    if own.filter(pk__in=source_ids, updated_at__lt=moment).count() < len(set(source_ids)):
        return True
    newer = list(own.filter(updated_at__gte=moment, searchable=True)[: _NEWER_CHECKS + 1])
    if len(newer) > _NEWER_CHECKS:
        return True
    for document in newer:
        if chunks := list(document.chunks.all()):
            vector = key.query.gist if chunks[0].embedder == key.query.embedder.id else None
            question = CachedQuestion(document.pk, key.query.text, bool(source_ids), vector)
            if _is_close(question, passages_of(document, chunks)):
                return True
    return False


def _invalidate_on_topic(document: Document, chunks: Sequence[Chunk]) -> None:
    """New text outdates "not found", and answers to questions that it may answer better."""
    if not chunks or not (cached := questions_of(document.user_id, chunks[0].embedder)):
        return
    passages = passages_of(document, chunks)
    close = {question.entry_id for question in cached if _is_close(question, passages)}
    own = AnswerCache.objects.filter(
        _ON_THE_WHOLE | Q(found_nothing=True) | Q(pk__in=close), user=document.user_id
    )
    invalidate(own, Cause.DOCUMENT_ADDED, timezone.now(), str(document.pk))
    if judge.is_set():
        _queue_conflict_checks([q for q in cached if q.entry_id not in close], passages, chunks)


def passages_of(document: Document, chunks: Sequence[Chunk]) -> Passages:
    texts = [f"{document.title}\n{chunk.with_heading}" for chunk in chunks]
    vectors = np.array([chunk.embedding for chunk in chunks], dtype=np.float32)
    return Passages(texts, vectors, presumed_scale(chunks[0].embedder))


def _is_close(question: CachedQuestion, passages: Passages) -> bool:
    """An answer made from the vault claims to speak for all of it, so it goes more readily."""
    fairly_near, near = settings.CACHE_CONFLICT_SIMILARITY, settings.CACHE_TOPIC_SIMILARITY
    threshold = passages.scale.to_passage(fairly_near if question.searched_vault else near)
    return passages.bear_on(question.text, question.vector, threshold=threshold)


def _queue_conflict_checks(
    cached: list[CachedQuestion], passages: Passages, chunks: Sequence[Chunk]
) -> None:
    nearest = [(q.entry_id, *passages.nearest(q.vector)) for q in cached if q.vector is not None]
    nearest.sort(key=lambda found: -found[2])
    for entry_id, position, similarity in nearest[:_CONFLICT_CHECKS]:
        if similarity >= passages.scale.to_passage(settings.CACHE_CONFLICT_SIMILARITY):
            enqueue(tasks.check_conflict, str(entry_id), chunks[position].pk)


def _citing(document: Document) -> QuerySet[AnswerCache]:
    own = AnswerCache.objects.filter(user_id=document.user_id)
    return own.filter(_ON_THE_WHOLE | Q(pk__in=own.filter(source_documents=document).values("pk")))

"""What a change to a vault does to its owner's answers, inside the document's own transaction."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from django.conf import settings
from django.db.models import Q, QuerySet

from apps.answercache import judge, tasks
from apps.answercache.invalidation.closeness import CachedQuestion, Passages, questions_of
from apps.answercache.invalidation.services import invalidate
from apps.answercache.models import AnswerCache, InvalidationTrigger
from apps.core.queue import enqueue
from apps.vault.models import Chunk, Document

_CONFLICT_CHECKS = 5


def invalidate_citing(*, document: Document, now: datetime) -> None:
    trigger, reason = InvalidationTrigger.DOCUMENT_CHANGE, "A source document changed."
    source = str(document.pk)
    invalidate(_citing(document), trigger=trigger, reason=reason, source=source, now=now)


def erase_citing(*, document: Document, now: datetime) -> None:
    """Entries that were invalid already still hold the document's text, so they are erased too."""
    entries = _citing(document)
    trigger, reason = InvalidationTrigger.DOCUMENT_DELETED, "A source document was deleted."
    invalidate(entries, trigger=trigger, reason=reason, source=str(document.pk), now=now)
    entries.update(question_text="", question_hash="", answer_text="", citations=[])


def invalidate_on_topic(*, document: Document, chunks: Sequence[Chunk], now: datetime) -> None:
    """New text outdates "not found", and answers to questions that it may answer better."""
    if not chunks or not (cached := questions_of(document.user_id, chunks[0].embedder)):
        return
    passages = passages_of(document, chunks)
    close = {question.entry_id for question in cached if _is_close(question, passages)}
    own = AnswerCache.objects.filter(user_id=document.user_id)
    invalidate(
        own.filter(Q(found_nothing=True) | Q(pk__in=close)),
        trigger=InvalidationTrigger.DOCUMENT_ADDED,
        reason="A document on this topic was added.",
        source=str(document.pk),
        now=now,
    )
    if judge.is_set():
        _queue_conflict_checks([q for q in cached if q.entry_id not in close], passages, chunks)


def passages_of(document: Document, chunks: Sequence[Chunk]) -> Passages:
    texts = [f"{document.title}\n{chunk.text}" for chunk in chunks]
    return Passages(texts, np.array([chunk.embedding for chunk in chunks], dtype=np.float32))


def _is_close(question: CachedQuestion, passages: Passages) -> bool:
    """An answer made from the vault claims to speak for all of it, so it goes more readily."""
    fairly_near, near = settings.CACHE_CONFLICT_SIMILARITY, settings.CACHE_TOPIC_SIMILARITY
    threshold = fairly_near if question.searched_vault else near
    return passages.bear_on(question.text, question.vector, threshold=threshold)


def _queue_conflict_checks(
    cached: list[CachedQuestion], passages: Passages, chunks: Sequence[Chunk]
) -> None:
    nearest = [(q.entry_id, *passages.nearest(q.vector)) for q in cached if q.vector is not None]
    nearest.sort(key=lambda found: -found[2])
    for entry_id, position, similarity in nearest[:_CONFLICT_CHECKS]:
        if similarity >= settings.CACHE_CONFLICT_SIMILARITY:
            enqueue(tasks.check_conflict, str(entry_id), chunks[position].pk)


def _citing(document: Document) -> QuerySet[AnswerCache]:
    return AnswerCache.objects.filter(user_id=document.user_id, source_documents=document)

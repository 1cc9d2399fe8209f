"""Answers that the judge finds out of date: at a lookup, in an audit, or by a new passage."""

from datetime import datetime
from uuid import UUID

from django.db import transaction

from apps.answercache import judge, locks, signals
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.models import AnswerCache, Flag
from apps.providers.run import Run
from apps.vault.models import Chunk

_, _REASON = Cause.OUTDATED.value


@transaction.atomic
def mark_outdated(
    *, entry_id: UUID | None, article_id: UUID | None = None, source: str, now: datetime
) -> None:
    """Only staff change a shared answer, so that one is just put before them."""
    if entry_id is None:
        disputed = {"article_id": article_id, "user_id": None, "comment": _REASON, "now": now}
        signals.article_disputed.send(AnswerCache, **disputed)
    elif (entry := locks.lock_entry(entry_id)) and entry.is_global:
        flag = Flag(entry=entry, comment=_REASON, created_at=now)
        Flag.objects.bulk_create([flag], ignore_conflicts=True)
    else:
        invalidate(AnswerCache.objects.filter(pk=entry_id), Cause.OUTDATED, now, source)


def check_conflict(*, entry_id: UUID, chunk_id: int, now: datetime) -> None:
    """For an answer that was too far from a new passage to be dropped unread."""
    entry = AnswerCache.objects.filter(pk=entry_id, is_valid=True).first()
    chunk = Chunk.objects.filter(pk=chunk_id).first()
    if entry is None or chunk is None or chunk.user_id != entry.user_id:
        return
    question, answer = entry.question_text, entry.answer_text
    if judge.contradicts(
        cached_question=question, cached_answer=answer, passage=chunk.with_heading, run=Run()
    ):
        mark_outdated(entry_id=entry_id, source=str(chunk.document_id), now=now)

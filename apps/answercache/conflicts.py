"""Has the judge read a new passage against an answer that was too far away to drop unread."""

from datetime import datetime
from uuid import UUID

from apps.answercache import invalidation, judge
from apps.answercache.models import AnswerCache
from apps.providers.run import Run
from apps.vault.models import Chunk


def check(*, entry_id: UUID, chunk_id: int, now: datetime) -> None:
    entry = AnswerCache.objects.filter(pk=entry_id, is_valid=True).first()
    chunk = Chunk.objects.filter(pk=chunk_id).first()
    if entry is None or chunk is None or chunk.user_id != entry.user_id:
        return
    question, answer = entry.question_text, entry.answer_text
    if judge.contradicts(
        cached_question=question, cached_answer=answer, passage=chunk.text, run=Run()
    ):
        invalidation.mark_outdated(entry_id=entry_id, source=str(chunk.document_id), now=now)

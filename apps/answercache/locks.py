"""Locks held until the current transaction ends."""

from uuid import UUID

from apps.answercache.models import AnswerCache
from apps.core import sql


def lock_faq() -> None:
    """One writer at a time for global entries, overrides, the fit and the strictness."""
    sql.execute("SELECT pg_advisory_xact_lock(hashtext('answercache.faq'))")


def lock_entry(entry_id: UUID) -> AnswerCache | None:
    """Keeps an entry from being invalidated or evicted while rows are hung on it."""
    return AnswerCache.objects.select_for_update(no_key=True).filter(pk=entry_id).first()


def lock_answer(answer_id: UUID) -> None:
    """One vote at a time on an answer, which may have no entry to lock."""
    sql.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [str(answer_id)])

"""Puts a computed answer where later questions can find it."""

from dataclasses import replace
from uuid import UUID

from apps.answercache import storing
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.lookup import curated
from apps.answercache.models import AnswerCache
from apps.chat import tasks
from apps.chat.answer import Answer
from apps.chat.conversations import services
from apps.chat.question import Question
from apps.chat.writing.parts import Basis
from apps.core.queue import enqueue
from apps.encyclopedia import drafts
from apps.providers import registry
from apps.providers.run import Run


def keep(question: Question, answer: Answer, run: Run) -> Answer:
    is_traceable = Basis.NOTHING not in answer.bases and not answer.missed_documents
    if not (question.may_store and answer.is_reusable and is_traceable):
        run.note("store", stored=False, reason="not_reusable")
        return answer
    key = question.key if Basis.HISTORY in answer.bases else replace(question.key, history="")
    stored = storing.store(
        key=key,
        answer=answer.text,
        now=question.now,
        citations=answer.citations,
        source_document_ids=answer.source_ids,
        searched_vault=answer.searched_now,
        found_nothing=answer.found_nothing,
        quoted=answer.quoted,
        uncited=answer.uncited,
        needs_review=answer.needs_review,
        covers_vault=Basis.WHOLE_VAULT in answer.bases,
        conversation_id=question.conversation_id,
        curated_sources=curated.digests(answer.curated),
        library=answer.library,
        tokens=run.usage.tokens,
    )
    run.note("store", stored=stored.entry_id is not None, reason=stored.reason)
    _retire_replaced(question, stored.entry_id)
    if stored.entry_id is None or services.erase_if_deleted(question):
        return answer
    # After a statement of the user's, no verdict is trusted to free an answer.
    if key.history and "" in key.holds_from and registry.fast_model():
        enqueue(tasks.free_answer, str(stored.entry_id))
    draft_id = None
    if answer.integrity:
        draft_id = drafts.add_draft(
            cache_entry_id=stored.entry_id,
            key=key,
            domain=question.domain,
            is_private=answer.is_private,
            integrity=answer.integrity,
        )
    return replace(answer, cache_entry_id=stored.entry_id, encyclopedia_entry_id=draft_id)


def _retire_replaced(question: Question, successor: UUID | None) -> None:
    if successor and (replaced := question.replaces - {successor}):
        own = AnswerCache.objects.filter(user_id=question.user_id, pk__in=replaced)
        invalidate(own, Cause.REPLACED, question.now)

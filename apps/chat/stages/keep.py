"""Puts a computed answer where later questions can find it."""

from dataclasses import replace

from apps.answercache import storing
from apps.chat.answer import Answer
from apps.chat.question import Question
from apps.encyclopedia import drafts
from apps.providers.run import Run


def keep(question: Question, answer: Answer, run: Run) -> Answer:
    if not (question.may_store and answer.is_reusable) or answer.missed_documents:
        run.note("store", stored=False, reason="not_reusable")
        return answer
    stored = storing.store(
        key=question.key,
        answer=answer.text,
        now=question.now,
        citations=answer.citations,
        source_document_ids=answer.source_ids,
        searched_vault=answer.searched_now,
        found_nothing=answer.found_nothing,
        quoted=answer.quoted,
        uncited=answer.uncited,
        needs_review=answer.needs_review,
        conversation_id=question.conversation_id,
        tokens=run.usage.tokens,
    )
    run.note("store", stored=stored.entry_id is not None, reason=stored.reason)
    draft_id = None
    if stored.entry_id and answer.integrity:
        draft_id = drafts.add_draft(
            cache_entry_id=stored.entry_id,
            key=question.key,
            domain=question.domain,
            is_private=answer.is_private,
            integrity=answer.integrity,
        )
    return replace(answer, cache_entry_id=stored.entry_id, encyclopedia_entry_id=draft_id)

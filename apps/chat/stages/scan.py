"""Layer 2: what the inventory says of a question. It reads no document's text."""

from dataclasses import replace

from apps.chat.answer import Answer
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.writing.instructions import sets_a_task
from apps.core.modes import Mode
from apps.escalation import decisions, offers
from apps.escalation.decisions import Decision
from apps.escalation.follow_ups import FollowUp
from apps.inventory import changes, listing
from apps.language.own_documents.changes import days_asked_about
from apps.language.own_documents.listing import is_listing_request
from apps.providers.run import Run
from apps.vault.selectors import indexing_count


def scan(question: Question, run: Run) -> Decision:
    decision = decisions.decide(
        user_id=question.user_id,
        query=question.key.query,
        mode=question.mode,
        versions=question.versions,
        document_ids=question.request.document_ids,
        now=question.now,
        follow_up=_follow_up(question),
    )
    run.note(
        "escalation",
        rule=decision.reason,
        action=decision.action,
        documents=len(decision.documents),
        consent=question.has_consent,
    )
    return decision


def _follow_up(question: Question) -> FollowUp | None:
    if not question.is_follow_up:
        return None
    return FollowUp(question.wording, question.history.last_cited, question.history.last_allowed_at)


def offer_unread(question: Question, decision: Decision, answer: Answer) -> Answer:
    offer, unread = None, decision.beyond or decision
    if unread.should_escalate and unread.documents and not answer.is_from_vault:
        offer = offers.make_offer(
            user_id=question.user_id,
            conversation_id=question.conversation_id,
            question=question.text,
            decision=unread,
            now=question.now,
        )
    return replace(answer, offer=offer, relevant_documents=len(decision.documents))


def list_documents(question: Question, run: Run) -> Answer | None:
    """The whole answer to "What documents do I have on X?" or "What changed in them?"."""
    is_listing = is_listing_request(question.text)
    # With documents chosen, "the documents" are those, and their text is what is asked about.
    may_ask_for_changes = not (is_listing or question.request.document_ids)
    days = days_asked_about(question.text, question.now.date()) if may_ask_for_changes else None
    if question.has_consent or not (is_listing or days is not None):
        return None
    if sets_a_task(question.request, run):
        return None
    found = (
        listing.answer_listing(
            user_id=question.user_id, query=question.key.query, versions=question.versions
        )
        if days is None
        else changes.answer_changes(user_id=question.user_id, days=days, now=question.now)
    )
    if found is None:
        return None
    run.note("inventory", documents=len(found.documents))
    return Answer(
        text=found.text,
        is_an_answer=False,
        source=KnowledgeSource.VAULT,
        source_ids=frozenset(document.id for document in found.documents),
        relevant_documents=len(found.documents),
        documents_indexing=indexing_count(question.user_id),
    )


def documents_indexing(question: Question) -> int:
    may_have_some = question.versions.vault and question.mode is not Mode.QUICK
    return indexing_count(question.user_id) if may_have_some else 0

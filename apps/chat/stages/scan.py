"""Layer 2: what the inventory says of a question. It reads no document's text."""

from dataclasses import replace

from apps.chat.answer import Answer
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.writing.instructions import sets_a_task
from apps.core.modes import Mode
from apps.escalation import decisions, offers
from apps.escalation.decisions import Action, Decision
from apps.escalation.follow_ups import FollowUp
from apps.inventory import changes, listing
from apps.language.own_documents.changes import days_asked_about
from apps.language.own_documents.consent import asks_for_own_documents
from apps.language.own_documents.listing import is_listing_request
from apps.providers.run import Run
from apps.providers.types import Stop
from apps.vault.selectors import indexing_count

_OFFER_TOKENS = 80


def scan(question: Question, run: Run) -> Decision:
    decision = decisions.decide(
        user_id=question.user_id,
        query=question.key.query,
        mode=question.mode,
        versions=question.versions,
        document_ids=question.request.document_ids,
        now=question.now,
        follow_up=_follow_up(question),
        # A yes has just taken back a no.
        declined=None if question.has_consent else question.outset.declined,
    )
    if asks_for_own_documents(question.text) and not question.wants_own_documents:
        decision = _without_consent(question, decision)
    run.note(
        "escalation",
        rule=decision.reason,
        action=decision.action,
        documents=len(decision.documents),
        consent=question.has_consent,
    )
    return decision


def _without_consent(question: Question, decision: Decision) -> Decision:
    """Words that may mean the client's files are no request for the vault."""
    if question.mode.deliberates:
        return decision
    declined = decisions.declined_documents(question.user_id, question.now)
    documents = [each for each in decision.documents if each.id not in declined]
    return Decision(Action.OFFER if documents else Action.NONE, decision.reason, documents)


def _follow_up(question: Question) -> FollowUp | None:
    if not question.is_follow_up:
        return None
    return FollowUp(question.wording, question.history.last_cited, question.history.last_allowed_at)


def offer_unread(question: Question, decision: Decision, answer: Answer) -> Answer:
    """The offer is saved with the turn."""
    offer, unread = None, decision.beyond or decision
    is_due = unread.should_escalate and unread.documents and not answer.is_from_vault
    if is_due and _has_room_for_offer(question, answer):
        offer = offers.new_offer(
            question.user_id, question.conversation_id, question.text, unread, question.now
        )
    return replace(answer, offer=offer, relevant_documents=len(decision.documents))


def _has_room_for_offer(question: Question, answer: Answer) -> bool:
    """A later yes must not accept an offer that the user could not be shown."""
    request = question.request
    if answer.tool_calls or (answer.stop is Stop.CUT_OFF and request.max_tokens):
        return False
    return request.room.holds(answer.text, "\n\n", spare_tokens=_OFFER_TOKENS)


def list_documents(question: Question, run: Run) -> Answer | None:
    """The whole answer to "What documents do I have on X?" or "What changed in them?"."""
    is_listing = is_listing_request(question.text)
    # With documents chosen, "the documents" are those, and their text is what is asked about.
    may_ask_for_changes = not (is_listing or question.request.document_ids)
    days = days_asked_about(question.text, question.now.date()) if may_ask_for_changes else None
    if question.has_consent or not (is_listing or days is not None):
        return None
    if question.may_mean_other_files or sets_a_task(question.request, run):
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


def documents_indexing(question: Question, *, at_outset: bool = False) -> int:
    if not question.versions.vault or question.mode is Mode.QUICK:
        return 0
    return question.outset.documents_indexing if at_outset else indexing_count(question.user_id)

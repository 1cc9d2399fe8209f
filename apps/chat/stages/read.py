"""Layer 3: the research agent, behind the one gate to the text of a user's documents."""

from dataclasses import dataclass

from apps.answercache.types import Hit
from apps.chat.events import Progress, Steps
from apps.chat.question import Question
from apps.chat.stages.scan import documents_indexing
from apps.chat.writing import notices
from apps.chat.writing.call import answering_model
from apps.core.modes import Mode
from apps.escalation.decisions import Action, Decision
from apps.providers.run import Run
from apps.retrieval.research.inquiry import research
from apps.retrieval.types import Research


@dataclass(frozen=True)
class Reading:
    # Counted first, so that a document that the search missed is never taken for one that it saw.
    documents_indexing: int
    # None if the gate stayed shut.
    research: Research | None = None


def may_read(question: Question, decision: Decision) -> bool:
    if question.mode is Mode.QUICK:
        return False
    return question.has_consent or decision.action is Action.READ


def suffices(hit: Hit, question: Question, decision: Decision) -> bool:
    """An answer made without the vault does not do for a question that is to read it."""
    if hit.is_curated or hit.searched_vault or not may_read(question, decision):
        return True
    return not (question.wants_own_documents or decision.documents)


def read(question: Question, decision: Decision, run: Run) -> Steps[Reading]:
    waiting = documents_indexing(question)
    if not may_read(question, decision):
        return Reading(waiting)
    yield Progress("reading", notices.READING)
    # Who accepts an offer or follows up asked a plain question, not for research.
    is_plain = question.accepts_offer or bool(decision.within)
    findings = research(
        user_id=question.user_id,
        query=question.key.query,
        run=run,
        document_ids=question.request.document_ids or None,
        within=question.within or decision.within,
        follows=question.history.subject if question.leans_on_history else "",
        conversation_id=question.conversation_id,
        for_model=answering_model(question.mode) is not None,
        may_skip_agent=is_plain and not question.mode.deliberates,
    )
    return Reading(waiting, findings)

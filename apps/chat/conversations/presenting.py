"""Turns as the API shows them."""

from dataclasses import asdict
from typing import Any

from apps.answercache.types import Tier
from apps.chat.answer import Answer
from apps.chat.models import Turn
from apps.chat.question import Question
from apps.chat.writing.parts import Basis
from apps.encyclopedia.integrity import Integrity
from apps.escalation.models import Offer
from apps.providers.run import Run


def present(turn: Turn, offer: Offer | None) -> dict[str, Any]:
    return {
        "id": str(turn.id),
        "conversation_id": str(turn.conversation_id),
        "answer": turn.answer,
        "citations": turn.citations,
        "offer": offer and present_offer(offer),
        "suggestions": turn.suggestions,
        "metadata": turn.metadata,
    }


def present_in_history(turn: Turn, offer: Offer | None) -> dict[str, Any]:
    is_stopped = turn.status == Turn.Status.STOPPED
    return {
        **present(turn, offer),
        "metadata": turn.metadata or None,
        "question": turn.message,
        "standalone_question": turn.question,
        # Programs know three states, and a stopped turn has no whole answer.
        "status": Turn.Status.UNANSWERED if is_stopped else turn.status,
        "stopped": is_stopped,
        "error": turn.error,
        "accepted_offer_id": turn.accepted_offer_id and str(turn.accepted_offer_id),
        "verdict": turn.verdict or None,
        "sources_changed": turn.is_stale,
        "created_at": turn.created_at.isoformat(),
    }


def present_offer(offer: Offer) -> dict[str, Any]:
    return {
        "id": str(offer.id),
        "prompt": offer.prompt,
        "documents": offer.documents,
        "status": offer.status,
    }


def present_integrity(scored: Integrity, *, is_pending: bool = False) -> dict[str, Any]:
    return {**asdict(scored), "pending": is_pending}


def metadata(question: Question, answer: Answer, run: Run) -> dict[str, Any]:
    hit = answer.hit
    is_draft = answer.encyclopedia_entry_id and answer.tier is not Tier.CANONICAL
    shown = answer.curated if Basis.CURATED in answer.bases else ()
    scored, is_pending = answer.integrity, answer.unchecked is not None
    return {
        "knowledge_source": answer.source,
        "cache_hit": hit is not None,
        "tier": answer.tier,
        "needs_review": answer.needs_review,
        "vault_awareness": {
            "relevant_documents": answer.relevant_documents,
            "documents_searched": answer.searched_now,
            "escalation_offered": answer.offer is not None,
            "documents_indexing": answer.documents_indexing,
        },
        "usage": run.usage.totals,
        "mode": question.mode,
        "cache": question.cache,
        "curated": bool(hit and hit.is_curated),
        "unanswered": answer.is_unanswered,
        "quoted": answer.quoted,
        "uncited": answer.uncited,
        "stop": answer.stop,
        **({"tool_calls": list(answer.tool_calls)} if answer.tool_calls else {}),
        "similarity": hit.similarity if hit else None,
        "entries": hit.entries if hit else [],
        "libraries": sorted({each["library"] for each in answer.citations if "library" in each}),
        "grounded_on": [{"id": str(each.id), "question": each.question} for each in shown],
        "integrity": scored and present_integrity(scored, is_pending=is_pending),
        "draft_id": str(answer.encyclopedia_entry_id) if is_draft else None,
        "latency_ms": round(run.seconds * 1000, 1),
    }

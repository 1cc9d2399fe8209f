"""Turns as the API shows them."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any
from uuid import UUID

from apps.chat import notices
from apps.chat.exchange import Exchange, Outcome
from apps.chat.models import Tier, Turn
from apps.escalation.models import Offer

DELETED_TITLE = "Deleted document"


def present(turn: Turn, offer: Offer | None) -> dict[str, Any]:
    return {
        "id": str(turn.id),
        "conversation_id": str(turn.conversation_id),
        "answer": turn.answer,
        "citations": turn.citations,
        "offer": offer and present_offer(offer),
        "metadata": turn.metadata,
    }


def present_in_history(turn: Turn, offer: Offer | None) -> dict[str, Any]:
    return {
        **present(turn, offer),
        "metadata": turn.metadata or None,
        "question": turn.message,
        "standalone_question": turn.question,
        "status": turn.status,
        "error": turn.error,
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


def metadata(exchange: Exchange, outcome: Outcome, *, offered: bool) -> dict[str, Any]:
    return {
        "knowledge_source": outcome.source,
        "cache_hit": outcome.tier is not Tier.COMPUTED,
        "tier": outcome.tier,
        "needs_review": outcome.needs_review,
        "vault_awareness": {
            "relevant_documents": outcome.relevant_documents,
            "documents_searched": outcome.searched_now,
            "escalation_offered": offered,
            "documents_indexing": outcome.documents_indexing,
        },
        "usage": dict(vars(exchange.run.usage)),
        "mode": exchange.mode,
        "cache": exchange.request.cache,
        "curated": outcome.is_curated,
        "quoted": outcome.text.startswith(notices.QUOTED),
        "uncited": outcome.is_uncited,
        "stop": outcome.stop,
        "similarity": outcome.similarity,
        "integrity": outcome.integrity and asdict(outcome.integrity),
        "draft_id": _draft_id(exchange.turn, outcome),
        "latency_ms": round(exchange.run.seconds * 1000, 1),
    }


def without_deleted(
    citations: list[dict[str, Any]], document_ids: Collection[UUID]
) -> list[dict[str, Any]]:
    deleted = {str(document_id) for document_id in document_ids}
    erased = {"title": DELETED_TITLE, "excerpt": "", "page": None, "deleted": True}
    return [
        {**cited, **erased} if cited["document_id"] in deleted else cited for cited in citations
    ]


def _draft_id(turn: Turn, outcome: Outcome) -> str | None:
    is_draft = turn.encyclopedia_entry_id and outcome.tier is not Tier.CANONICAL
    return str(turn.encyclopedia_entry_id) if is_draft else None

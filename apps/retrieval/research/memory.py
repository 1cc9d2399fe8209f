"""What each conversation has asked and read, for follow-ups such as "tell me more about that"."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from apps.language.citations import Source
from apps.retrieval.models import ResearchTurn
from apps.retrieval.types import Turn

_REMEMBERED_TURNS = 5


def recall(user_id: int, conversation_id: UUID | None) -> list[Turn]:
    """Oldest first."""
    if conversation_id is None:
        return []
    turns = ResearchTurn.objects.filter(user_id=user_id, conversation_id=conversation_id)
    return [Turn(turn.question, turn.chunk_ids, turn.document_ids) for turn in turns.order_by("pk")]


def remember(
    *, user_id: int, conversation_id: UUID, question: str, cited: Sequence[Source]
) -> None:
    turns = ResearchTurn.objects.filter(user_id=user_id, conversation_id=conversation_id)
    turns.filter(pk__in=turns.order_by("-pk")[_REMEMBERED_TURNS - 1 :]).delete()
    ResearchTurn.objects.create(
        user_id=user_id,
        conversation_id=conversation_id,
        question=question,
        chunk_ids=[source.chunk_id for source in cited],
        document_ids=list({source.document_id for source in cited}),
    )


def forget_conversation(user_id: int, conversation_id: UUID) -> None:
    ResearchTurn.objects.filter(user_id=user_id, conversation_id=conversation_id).delete()


def forget_document(user_id: int, document_id: UUID) -> None:
    ResearchTurn.objects.filter(user_id=user_id, document_ids__contains=[document_id]).delete()


def export(user_id: int) -> list[dict[str, Any]]:
    return [
        {
            "conversation_id": str(turn.conversation_id),
            "question": turn.question,
            "document_ids": [str(document_id) for document_id in turn.document_ids],
        }
        for turn in ResearchTurn.objects.filter(user_id=user_id).order_by("pk")
    ]

from typing import Any

from django.db import transaction

from apps.chat.conversations import selectors
from apps.chat.conversations.presenting import present_in_history, without_deleted
from apps.chat.models import Conversation, LookupLog, Turn
from apps.escalation import offers
from apps.retrieval.research import memory
from apps.vault.models import Document


def summarise(conversation: Conversation) -> dict[str, Any]:
    return {
        "id": str(conversation.id),
        "title": conversation.title,
        "created_at": conversation.created_at.isoformat(),
    }


def describe(conversation: Conversation) -> dict[str, Any]:
    turns = list(conversation.turns.defer("trace").order_by("created_at"))
    shown = [
        present_in_history(*both) for both in selectors.with_offers(conversation.user_id, turns)
    ]
    return {**summarise(conversation), "turns": shown}


def rename(*, conversation: Conversation, title: str) -> None:
    conversation.title = title
    Conversation.objects.filter(pk=conversation.pk).update(title=title)


@transaction.atomic
def delete(*, conversation: Conversation) -> None:
    user_id, conversation_id = conversation.user_id, conversation.id
    LookupLog.objects.filter(user_id=user_id, conversation_id=conversation_id).update(question="")
    offers.forget_conversation(user_id, conversation_id)
    memory.forget_conversation(user_id, conversation_id)
    conversation.delete()


def mark_stale(*, document: Document, **_: Any) -> None:
    """The messages stay, but no prompt or replay uses these answers again."""
    Turn.objects.filter(user_id=document.user_id, sources=document).update(is_stale=True)


def erase_excerpts(*, document: Document, **_: Any) -> None:
    mark_stale(document=document)
    turns = list(Turn.objects.filter(user_id=document.user_id, sources=document).only("citations"))
    for turn in turns:
        turn.citations = without_deleted(turn.citations, [document.pk])
    Turn.objects.bulk_update(turns, ["citations"], batch_size=500)

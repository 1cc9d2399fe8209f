from typing import Any

from django.db import transaction

from apps.answercache.invalidation import conversations
from apps.answercache.types import Tier
from apps.chat.conversations import selectors
from apps.chat.conversations.erasing import erase_from
from apps.chat.conversations.library_sources import bring_up_to_date
from apps.chat.conversations.presenting import present_in_history
from apps.chat.models import Conversation, LookupLog, Turn
from apps.chat.question import Question
from apps.core.versions import lock_vault
from apps.encyclopedia.models import Entry
from apps.escalation import offers
from apps.retrieval.research import memory
from apps.vault.models import Document

_ENTRY_IDS = ("conversation_id", "cache_entry_id", "encyclopedia_entry_id")


def summarise(conversation: Conversation) -> dict[str, Any]:
    return {
        "id": str(conversation.id),
        "title": conversation.title,
        "created_at": conversation.created_at.isoformat(),
    }


def describe(conversation: Conversation) -> dict[str, Any]:
    turns = list(conversation.turns.defer("trace").order_by("created_at"))
    bring_up_to_date(conversation.user_id, turns)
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
    turns = list(conversation.turns.only("message", "question", "metadata", *_ENTRY_IDS))
    computed = [turn for turn in turns if turn.metadata.get("tier") == Tier.COMPUTED]
    lock_vault(user_id)
    draft_ids = [turn.encyclopedia_entry_id for turn in computed if turn.encyclopedia_entry_id]
    own_drafts = Entry.objects.filter(owner_id=user_id, pk__in=draft_ids)
    conversations.erase(
        user_id=user_id,
        conversation_id=conversation_id,
        asked={text for turn in turns for text in (turn.message, turn.question)},
        also=[
            *(turn.cache_entry_id for turn in computed if turn.cache_entry_id),
            *own_drafts.exclude(cache_entry=None).values_list("cache_entry", flat=True),
        ],
    )
    # After their cache entries, which is the order in which staff lock the two.
    own_drafts.delete()
    LookupLog.objects.filter(user_id=user_id, conversation_id=conversation_id).update(question="")
    offers.forget_conversation(user_id, conversation_id)
    memory.forget_conversation(user_id, conversation_id)
    conversation.delete()


def erase_if_deleted(question: Question) -> bool:
    """For an answer that was stored just after its conversation was deleted."""
    ids = {"user_id": question.user_id, "pk": question.conversation_id}
    if Conversation.objects.filter(**ids).exists():
        return False
    conversations.erase(
        user_id=question.user_id, conversation_id=question.conversation_id, asked=[question.text]
    )
    return True


def mark_stale(*, document: Document, **_: Any) -> None:
    """The messages stay, but no prompt or replay uses these answers again."""
    Turn.objects.filter(user_id=document.user_id, sources=document).update(is_stale=True)


def erase_excerpts(*, document: Document, **_: Any) -> None:
    mark_stale(document=document)
    turns = list(Turn.objects.filter(user_id=document.user_id, sources=document).defer("trace"))
    for turn in turns:
        # It may have had another title then, and this one may have been another document's.
        is_as_it_was = document.updated_at < turn.created_at
        erase_from(turn, {document.pk: document.title if is_as_it_was else ""})
    Turn.objects.bulk_update(turns, ["answer", "citations", "unchecked"], batch_size=500)

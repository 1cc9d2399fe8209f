"""Owner-checked reads. Another user's object is the same as an unknown id."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from apps.chat.conversations.library_sources import bring_up_to_date
from apps.chat.models import Conversation, Turn
from apps.core.errors import NotFound
from apps.escalation.models import Offer


def conversations_of(user_id: int) -> QuerySet[Conversation]:
    """With `last_asked_at`, which is not stored, so that a cache hit updates no row."""
    newest = Turn.objects.filter(conversation=OuterRef("pk")).order_by("-created_at")
    last_asked_at = Coalesce(Subquery(newest.values("created_at")[:1]), "created_at")
    return Conversation.objects.filter(user_id=user_id).annotate(last_asked_at=last_asked_at)


def get_conversation(user_id: int, conversation_id: UUID) -> Conversation:
    if conversation := Conversation.objects.filter(user_id=user_id, pk=conversation_id).first():
        return conversation
    raise NotFound("There is no such conversation.", field="conversation_id")


def get_turn(user_id: int, answer_id: UUID) -> Turn:
    if turn := Turn.objects.filter(user_id=user_id, pk=answer_id).first():
        bring_up_to_date(user_id, [turn])
        return turn
    raise NotFound("There is no such answer.")


def get_offering_turn(user_id: int, offer_id: UUID) -> Turn:
    if turn := Turn.objects.filter(user_id=user_id, offer_id=offer_id).first():
        return turn
    raise NotFound("There is no such offer.")


def with_offers(user_id: int, turns: Sequence[Turn]) -> list[tuple[Turn, Offer | None]]:
    offer_ids = [turn.offer_id for turn in turns if turn.offer_id]
    offers = Offer.objects.filter(user_id=user_id).in_bulk(offer_ids)
    return [(turn, offers.get(turn.offer_id)) for turn in turns]

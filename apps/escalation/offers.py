from datetime import datetime
from uuid import UUID

from apps.core import sql
from apps.core.errors import NotFound
from apps.escalation.decisions import Decision, declined_documents
from apps.escalation.models import Offer, OfferStatus


def make_offer(
    *, user_id: int, conversation_id: UUID | None, question: str, decision: Decision, now: datetime
) -> Offer:
    offer = new_offer(user_id, conversation_id, question, decision, now)
    sql.insert_together([offer])
    return offer


def new_offer(
    user_id: int, conversation_id: UUID | None, question: str, decision: Decision, now: datetime
) -> Offer:
    """Not yet saved, so that it can be written with the turn that makes it."""
    offer = Offer(
        user_id=user_id,
        conversation_id=conversation_id,
        question=question,
        reason=str(decision.reason),
        document_ids=[document.id for document in decision.documents],
        scores=[document.score for document in decision.documents],
        created_at=now,
    )
    offer.relevant = decision.documents
    return offer


def get_offer(user_id: int, offer_id: UUID) -> Offer:
    offer = Offer.objects.filter(user_id=user_id, id=offer_id).first()
    if offer is None:
        raise NotFound("There is no such offer.")
    return offer


def accept(*, offer: Offer, now: datetime) -> None:
    """Also takes back an earlier no."""
    _answer(offer, OfferStatus.ACCEPTED, [OfferStatus.OPEN, OfferStatus.DECLINED], now)


def consented_documents(offer: Offer, now: datetime) -> list[UUID]:
    """Of an accepted offer: the one that it names, and those of its list that were not declined."""
    named, *listed = offer.document_ids
    declined = declined_documents(offer.user_id, now)
    return [named, *(each for each in listed if each not in declined)]


def decline(*, offer: Offer, now: datetime) -> None:
    """Changes nothing once the offer has been answered."""
    _answer(offer, OfferStatus.DECLINED, [OfferStatus.OPEN], now)


def forget_conversation(user_id: int, conversation_id: UUID) -> None:
    Offer.objects.filter(user_id=user_id, conversation_id=conversation_id).delete()


def _answer(offer: Offer, status: OfferStatus, allowed: list[OfferStatus], now: datetime) -> None:
    unanswered = Offer.objects.filter(id=offer.id, status__in=allowed)
    if unanswered.update(status=status, answered_at=now):
        offer.status, offer.answered_at = status, now

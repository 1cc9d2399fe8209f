"""The way into the pipeline for every surface. A retried request gets its first answer."""

from collections.abc import Iterator
from uuid import UUID

from apps.accounts.models import User
from apps.answercache.lookup.single_flight import single_flight
from apps.answercache.types import Key
from apps.chat import pipeline
from apps.chat.conversations import selectors
from apps.chat.conversations.library_sources import bring_up_to_date
from apps.chat.conversations.presenting import present
from apps.chat.events import Delta, Event, Finished, Started, Steps
from apps.chat.models import Turn
from apps.chat.request import AskRequest, digest
from apps.chat.writing import notices
from apps.core.errors import Conflict, Invalid
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.providers.query import Query
from apps.providers.run import Run

_LONGEST_IDEMPOTENCY_KEY = 255


def ask(request: AskRequest, run: Run) -> Steps[None]:
    if not request.replay_key:
        yield from pipeline.ask(request, run)
        return
    flight = Key(request.user.pk, Query(request.replay_key), Mode.QUICK, "replay", Versions())
    with single_flight(flight, run):
        earlier = _earlier_answer(request)
        yield from _replay(earlier) if earlier else pipeline.ask(request, run)


def acceptance_of(user: User, offer_id: UUID) -> AskRequest:
    """The request that accepts an offer. Repeating it gives the same answer."""
    return AskRequest(
        user=user,
        message=notices.ACCEPTANCE,
        conversation_id=selectors.get_offering_turn(user.pk, offer_id).conversation_id,
        offer_id=offer_id,
        replay_key=digest("offer", offer_id),
    )


def replay_key_for(idempotency_key: str) -> str:
    if len(idempotency_key) > _LONGEST_IDEMPOTENCY_KEY:
        raise Invalid(f"An Idempotency-Key has at most {_LONGEST_IDEMPOTENCY_KEY} characters.")
    return digest("client", idempotency_key) if idempotency_key else ""


def _earlier_answer(request: AskRequest) -> Turn | None:
    same_key = Turn.objects.filter(user_id=request.user.pk, replay_key=request.replay_key)
    turn = same_key.first()
    if turn and turn.request_digest != request.digest():
        message = "This Idempotency-Key was already used for a different request."
        raise Conflict(message, code="idempotency_key_reused")
    bring_up_to_date(request.user.pk, [turn])
    if turn and turn.is_stale:
        same_key.update(replay_key="")
        return None
    return turn


def _replay(turn: Turn) -> Iterator[Event]:
    yield Started(turn.id, turn.conversation_id)
    yield Delta(turn.answer)
    yield Finished(present(*selectors.with_offers(turn.user_id, [turn])[0]))

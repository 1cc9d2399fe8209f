"""Reads a message in the light of the turn before it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.conf import settings

from apps.accounts import limits
from apps.answercache.matching.corrections import is_correction
from apps.answercache.matching.followups import is_follow_up
from apps.chat import feedback, notices, selectors
from apps.chat.composing import answering_model
from apps.chat.exchange import Exchange
from apps.chat.models import Turn
from apps.chat.request import CachePolicy
from apps.core import prompts
from apps.core.normalize import question_hash
from apps.core.text import clean
from apps.escalation import offers
from apps.escalation.models import OfferStatus
from apps.escalation.replies import read_consent
from apps.providers import registry
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Message, ModelError

_AT_ONCE = timedelta(minutes=2)
_PAIRS_FOR_REWRITE = 3
_REWRITE_SCHEMA = {
    "type": "object",
    "properties": {"question": {"type": "string"}},
    "required": ["question"],
    "additionalProperties": False,
}


def understand(exchange: Exchange) -> str | None:
    """Settle what the turn asks. Returns the whole reply when it asks nothing."""
    message, previous = exchange.turn.message, exchange.history.previous
    if exchange.request.offer_id:
        offering = selectors.get_offering_turn(exchange.user_id, exchange.request.offer_id)
        return _settle_offer(exchange, offering, accepted=True)
    if previous and is_correction(message):
        return _take_correction(exchange, previous)
    if previous and (accepted := _reply_to_offer(exchange, previous)) is not None:
        return _settle_offer(exchange, previous, accepted=accepted)
    if previous:
        _infer_verdict(exchange, previous)
    if exchange.history.pairs and _depends_on_history(exchange):
        exchange.turn.is_follow_up = True
        exchange.turn.question = _rewrite(exchange) or message
        exchange.run.note("follow_up", rewritten=exchange.turn.question != message)
    return None


def _reply_to_offer(exchange: Exchange, previous: Turn) -> bool | None:
    accepted = read_consent(exchange.turn.message) if previous.offer_id else None
    # A client that keeps the history may edit its "no" into a "yes".
    if not (previous.offer_id and accepted) or exchange.request.transcript:
        return accepted
    # An "OK" after the decline button answers nothing.
    offer = offers.get_offer(exchange.user_id, previous.offer_id)
    return None if offer.status == OfferStatus.DECLINED else True


def _settle_offer(exchange: Exchange, offering: Turn, *, accepted: bool) -> str | None:
    assert offering.offer_id
    offer = offers.get_offer(exchange.user_id, offering.offer_id)
    exchange.run.note("consent", accepted=accepted)
    if not accepted:
        offers.decline(offer=offer, now=exchange.now)
        return notices.DECLINED
    offers.accept(offer=offer, now=exchange.now)
    exchange.has_consent = True
    was_off = offering.metadata.get("cache") == CachePolicy.OFF
    cache = CachePolicy.OFF if was_off else exchange.request.cache
    exchange.request = replace(exchange.request, domain=offering.domain, cache=cache)
    _take_up_again(exchange.turn, offering)
    exchange.turn.mode = offering.mode
    return None


def _take_correction(exchange: Exchange, previous: Turn) -> str | None:
    feedback.give_verdict(
        turn=previous, verdict=Turn.Verdict.WRONG, comment=exchange.turn.message, now=exchange.now
    )
    exchange.run.note("correction", answer_id=str(previous.id))
    if answering_model(exchange.mode) is None:
        return notices.WITHDRAWN
    exchange.request = replace(exchange.request, cache=CachePolicy.OFF)
    _take_up_again(exchange.turn, previous)
    exchange.turn.is_follow_up = True
    return None


def _take_up_again(turn: Turn, earlier: Turn) -> None:
    turn.question, turn.domain = earlier.question, earlier.domain
    turn.is_follow_up = earlier.is_follow_up


def _infer_verdict(exchange: Exchange, previous: Turn) -> None:
    """Asking the same again at once counts against an answer, and moving on counts for it."""
    is_repeat = _repeats(exchange, previous)
    is_at_once = exchange.now - previous.created_at < _AT_ONCE
    if is_at_once or not is_repeat:
        feedback.infer_verdict(turn=previous, accepted=not is_repeat, now=exchange.now)


def _repeats(exchange: Exchange, previous: Turn) -> bool:
    return question_hash(exchange.turn.message) == question_hash(previous.question)


def _depends_on_history(exchange: Exchange) -> bool:
    message, previous = exchange.turn.message, exchange.history.previous
    if previous and not previous.is_follow_up and _repeats(exchange, previous):
        return False
    return read_consent(message) is not None or is_follow_up(message, exchange.history.questions)


def _rewrite(exchange: Exchange) -> str:
    model = registry.fast_model()
    if model is None:
        return ""
    limits.check_token_budget(exchange.user_id)
    pairs, message = exchange.history.pairs[-_PAIRS_FOR_REWRITE:], exchange.turn.message
    request = ChatRequest(
        system=prompts.render("chat/rewrite"),
        messages=[
            Message("user", prompts.render("chat/rewrite_input", pairs=pairs, message=message))
        ],
        max_tokens=200,
        deadline_seconds=settings.REWRITE_SECONDS,
        json_schema=_REWRITE_SCHEMA,
    )
    # Without a rewrite the answering model still has the conversation.
    with suppress(ModelError):
        if reply := ask_json(model, request, exchange.run):
            return clean(reply["question"]).strip()
    return ""

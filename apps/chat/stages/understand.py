"""Reads a message in the light of the turn before it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.utils import timezone

from apps.accounts import limits
from apps.answercache.lookup.did_you_mean import require_entry
from apps.answercache.matching.followups import is_follow_up
from apps.chat.conversations import feedback, history, selectors
from apps.chat.models import Turn
from apps.chat.outset import read_outset
from apps.chat.question import Question
from apps.chat.request import AskRequest, CachePolicy
from apps.chat.stages import second_attempt
from apps.chat.stages.look_up import peek
from apps.chat.writing import notices
from apps.core import prompts
from apps.core.modes import Mode
from apps.core.text import clean
from apps.escalation import offers
from apps.escalation.models import OfferStatus
from apps.language.courtesies import only_thanks
from apps.language.normalize import question_hash
from apps.language.turns.corrections import is_correction
from apps.language.turns.followups import is_incomplete, is_self_contained
from apps.language.turns.yes_or_no import read_consent
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatModel, ChatRequest, Message, ModelError
from apps.vault.selectors import require_documents

_AT_ONCE = timedelta(minutes=2)
_PAIRS_FOR_REWRITE = 3
_REWRITE_SCHEMA = {
    "type": "object",
    "properties": {"question": {"type": "string"}},
    "required": ["question"],
    "additionalProperties": False,
}


def as_asked(request: AskRequest) -> Question:
    """The message taken at its word, in its conversation."""
    user_id, now = request.user.pk, timezone.now()
    outset = read_outset(request, now)
    if request.document_ids:
        require_documents(user_id, request.document_ids)
    conversation_id, past = request.conversation_id, history.History()
    if conversation_id:
        conversation_id = selectors.get_conversation(user_id, conversation_id).id
        past = history.from_conversation(user_id, conversation_id, then=request.message)
    elif request.transcript:
        past = history.from_transcript(user_id, request.transcript)
        conversation_id = past.previous.conversation_id if past.previous else None
    calling = history.calling_turn(user_id, request.message, request.tools.last_call_ids)
    if calling:
        conversation_id = calling.conversation_id
    asked = Question(
        request=request,
        id=uuid4(),
        conversation_id=conversation_id or uuid4(),
        starts_conversation=conversation_id is None,
        history=past,
        now=now,
        outset=outset,
        text=request.message,
        mode=request.mode,
        domain=request.domain,
        cache=_cache_policy(request, past),
        calling_turn=calling,
        chosen_entry_id=request.suggestion_id,
        accepted_offer_id=request.offer_id,
    )
    if request.suggestion_id:
        require_entry(asked.key, request.suggestion_id)
    return asked


def _cache_policy(request: AskRequest, past: history.History) -> CachePolicy:
    if request.bypasses_cache:
        return CachePolicy.OFF
    if request.cache is CachePolicy.USE and second_attempt.is_regenerated(request, past):
        return CachePolicy.REFRESH
    return request.cache


def understand(asked: Question, run: Run) -> Question:
    """Also settles the offer, or passes on the verdict, that the message holds."""
    return second_attempt.after_tool_results(_in_context(asked, run))


def _in_context(asked: Question, run: Run) -> Question:
    previous = asked.history.previous
    if asked.request.offer_id:
        offering = selectors.get_offering_turn(asked.user_id, asked.request.offer_id)
        return _settle_offer(asked, offering, run, accepted=True)
    if asked.chosen_entry_id:
        return asked
    if previous and (entry_id := _numbered_suggestion(asked.text, previous)):
        return replace(asked, text=previous.question, chosen_entry_id=entry_id)
    if previous and (accepted := _reply_to_offer(asked, previous)) is not None:
        return _settle_offer(asked, previous, run, accepted=accepted)
    if previous and second_attempt.is_called_for(asked, run):
        return second_attempt.after_correction(asked, previous, run)
    if previous:
        _infer_verdict(asked, previous)
    if asked.history.pairs and _depends_on_history(asked):
        asked = _as_follow_up(asked, run)
    return second_attempt.afresh(asked) if asked.cache is CachePolicy.REFRESH else asked


def _numbered_suggestion(message: str, previous: Turn) -> UUID | None:
    """Clients without buttons show them as a list, under the notice that nothing could answer."""
    shown = previous.suggestions if previous.metadata.get("unanswered") else []
    by_number = {str(number): each["id"] for number, each in enumerate(shown, 1)}
    chosen = by_number.get(message.strip(" \n.)#"))
    return UUID(chosen) if chosen else None


def _reply_to_offer(asked: Question, previous: Turn) -> bool | None:
    accepted = read_consent(asked.text) if previous.offer_id else None
    # "No, that's wrong" speaks of the answer, and not of the offer.
    if accepted is not None and is_correction(asked.text, answers_a_question=True):
        return None
    # A client that keeps the history may edit its "no" into a "yes".
    if not (previous.offer_id and accepted) or asked.request.transcript:
        return accepted
    # An "OK" after the decline button answers nothing.
    offer = offers.get_offer(asked.user_id, previous.offer_id)
    return None if offer.status == OfferStatus.DECLINED else True


def _settle_offer(asked: Question, offering: Turn, run: Run, *, accepted: bool) -> Question:
    assert offering.offer_id
    offer = offers.get_offer(asked.user_id, offering.offer_id)
    run.note("consent", accepted=accepted)
    if not accepted:
        offers.decline(offer=offer, now=asked.now)
        return replace(asked, acknowledgement=notices.DECLINED)
    offers.accept(offer=offer, now=asked.now)
    was_off = offering.metadata.get("cache") == CachePolicy.OFF
    return replace(
        asked,
        text=offering.question,
        mode=Mode(offering.mode),
        domain=offering.domain,
        cache=CachePolicy.OFF if was_off else asked.cache,
        is_follow_up=offering.is_follow_up,
        has_consent=True,
        accepted_offer_id=offer.id,
        within=offers.consented_documents(offer, asked.now),
        history=asked.history.without(offering.question),
    )


def _infer_verdict(asked: Question, previous: Turn) -> None:
    """Asking the same again at once counts against an answer, and moving on counts for it."""
    is_repeat = _repeats(asked, previous)
    is_at_once = asked.now - previous.created_at < _AT_ONCE
    if is_at_once or not is_repeat:
        feedback.infer_verdict(turn=previous, accepted=not is_repeat, now=asked.now)


def _repeats(asked: Question, previous: Turn) -> bool:
    return question_hash(asked.text) == question_hash(previous.question)


def _depends_on_history(asked: Question) -> bool:
    previous = asked.history.previous
    if previous and not previous.is_follow_up and _repeats(asked, previous):
        return False
    if read_consent(asked.text) is not None:
        return True
    if not is_follow_up(asked.text, asked.history.questions):
        return False
    # Staff's own wording stands alone, as does one that this user has asked with no context.
    return peek(asked, include_global=True, include_own=is_self_contained(asked.text)) is None


def _as_follow_up(asked: Question, run: Run) -> Question:
    """A complete question that the fast model leaves as it is stands alone after all."""
    text = _rewrite(asked, run)
    run.note("follow_up", rewritten=text not in ("", asked.text))
    if text == asked.text and not is_incomplete(text) and read_consent(text) is None:
        return asked
    return replace(asked, text=text or asked.text, is_follow_up=True, is_rewritten=bool(text))


def _rewrite(asked: Question, run: Run) -> str:
    model = registry.fast_model()
    # Thanks would be made a question. An "OK" may answer one of ours.
    if model is None or (only_thanks(asked.text) and not read_consent(asked.text)):
        return ""
    limits.check_token_budget(asked.user_id)
    return rewrite(model, asked.history.pairs[-_PAIRS_FOR_REWRITE:], asked.text, run)


def rewrite(model: ChatModel, pairs: Sequence[history.Pair], message: str, run: Run) -> str:
    """The message as a question that stands alone, or nothing."""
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
        if reply := ask_json(model, request, run):
            return clean(reply["question"]).strip()
    return ""

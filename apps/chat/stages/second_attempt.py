"""A question that is answered again: after a correction or a tool's result, or afresh."""

from dataclasses import replace
from uuid import UUID

from apps.chat.conversations import feedback
from apps.chat.conversations.history import History
from apps.chat.models import Turn
from apps.chat.question import Question
from apps.chat.request import AskRequest, CachePolicy
from apps.chat.stages.look_up import peek
from apps.chat.writing import notices
from apps.chat.writing.call import answering_model
from apps.chat.writing.instructions import sets_a_task
from apps.core.modes import Mode
from apps.language.normalize import normalize
from apps.language.turns.corrections import is_correction
from apps.providers.run import Run


def is_called_for(asked: Question, run: Run) -> bool:
    """Under a task, "that's wrong" is only more text to translate."""
    is_reply = any(pair.asks_back for pair in asked.history.pairs[-1:])
    is_one = is_correction(asked.text, answers_a_question=is_reply)
    return is_one and not sets_a_task(asked.request, run)


def after_correction(asked: Question, previous: Turn, run: Run) -> Question:
    """The message goes to the model alone, never to staff."""
    feedback.give_verdict(turn=previous, verdict=Turn.Verdict.WRONG, comment="", now=asked.now)
    run.note("correction", answer_id=str(previous.id))
    if answering_model(asked.mode) is None:
        said = notices.withdrawn(previous.metadata, to_visitor=asked.request.user.is_visitor)
        return replace(asked, acknowledgement=said)
    again = replace(
        asked,
        text=previous.question,
        domain=previous.domain,
        cache=CachePolicy.OFF,
        is_follow_up=True,
        correction=asked.text,
    )
    if previous.read_vault and asked.mode is Mode.QUICK:
        again = replace(again, mode=Mode(previous.mode))
    return _reading_as(previous, again)


def after_tool_results(question: Question) -> Question:
    """It may read what the turn that called the tools was allowed to."""
    calling = question.calling_turn
    if calling is None:
        return question
    if question.has_consent:
        return replace(question, reads_again=True)
    return _with_consent(question, calling.vault_scope or [])


def is_regenerated(request: AskRequest, past: History) -> bool:
    """A client that keeps the history sends a message again at a point where we answered it."""
    previous = past.previous
    if not (request.transcript and previous and answering_model(request.mode)):
        return False
    return Turn.objects.filter(
        user_id=request.user.pk,
        conversation_id=previous.conversation_id,
        created_at__gt=previous.created_at,
        status=Turn.Status.ANSWERED,
        message=request.message,
        mode=request.mode,
    ).exists()


def afresh(asked: Question) -> Question:
    """It replaces the answer in this conversation or the cache, and reads what that one read."""
    turns = [pair.turn for pair in asked.history.pairs if pair.turn]
    same = [turn for turn in turns if normalize(turn.question) == normalize(asked.text)]
    hit = None if asked.is_follow_up else peek(asked, include_global=False, include_own=True)
    again = replace(asked, history=asked.history.without(asked.text))
    if same:
        again = _reading_as(same[-1], again)
    if hit and hit.searched_vault and not again.has_consent:
        again = _reading(again, hit.source_document_ids)
    held = [(turn.cache_entry_id, turn.read_vault) for turn in same[-1:]]
    held += [(hit.entry_id, hit.searched_vault)] if hit else []
    # Quick reads no documents, so its answer cannot take the place of one that did.
    replaced = (pk for pk, has_read in held if pk and not (has_read and asked.mode is Mode.QUICK))
    return replace(again, replaces=frozenset(replaced))


def _reading_as(earlier: Turn, question: Question) -> Question:
    if not earlier.read_vault:
        return question
    if earlier.vault_scope:
        return _with_consent(question, earlier.vault_scope)
    return _reading(question, earlier.cited_documents())


def _reading(question: Question, sources: list[UUID]) -> Question:
    """Where the question or its mode grants the whole vault, nothing need be carried over."""
    if question.wants_own_documents or question.mode.deliberates:
        return question
    return _with_consent(question, sources)


def _with_consent(question: Question, within: list[UUID]) -> Question:
    if question.mode is Mode.QUICK or not within:
        return question
    return replace(question, has_consent=True, reads_again=True, within=within)

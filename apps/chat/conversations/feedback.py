"""Passes a user's opinion of an answer on to the entries that it came from or went into."""

from datetime import datetime
from uuid import UUID, uuid5

from apps.answercache.quality.feedback import record_feedback
from apps.answercache.quality.rejection import reject
from apps.chat.models import Turn
from apps.chat.writing import notices
from apps.core.errors import Conflict


def give_verdict(
    *, turn: Turn, verdict: Turn.Verdict, comment: str, now: datetime, share_question: bool = False
) -> None:
    """Staff see the comment on a shared answer, and the question only with `share_question`."""
    if not turn.is_said:
        raise Conflict("This question has no answer to give feedback on.")
    is_wrong = verdict is Turn.Verdict.WRONG
    # A wrong answer must not come back as a replay either.
    if_wrong = {"replay_key": "", "objection": comment or turn.objection} if is_wrong else {}
    Turn.objects.filter(pk=turn.pk).update(verdict=verdict, **if_wrong)
    # The user's own wording, never a rewrite.
    question = (turn.message if turn.is_follow_up else turn.question) if share_question else ""
    _vote(turn, now, accepted=not is_wrong, explicit=True, comment=comment, question=question)
    if is_wrong:
        _flag_companions(turn, comment=comment, question=question, now=now)
        reject(user_id=turn.user_id, texts=notices.forms_of(turn.answer), now=now)


def infer_verdict(*, turn: Turn, accepted: bool, now: datetime) -> None:
    if not turn.verdict:
        _vote(turn, now, accepted=accepted, explicit=False)


def _flag_companions(turn: Turn, *, comment: str, question: str, now: datetime) -> None:
    """Of several answers in one, any may be the wrong one."""
    for entry in turn.metadata.get("entries", [])[1:]:
        record_feedback(
            user_id=turn.user_id,
            entry_id=UUID(entry["id"]),
            answer_id=uuid5(turn.id, entry["id"]),
            accepted=False,
            explicit=True,
            is_correction=True,
            was_similar=False,
            question=question,
            comment=comment,
            now=now,
        )


def _vote(
    turn: Turn,
    now: datetime,
    *,
    accepted: bool,
    explicit: bool,
    comment: str = "",
    question: str = "",
) -> None:
    if explicit or turn.cache_entry_id or turn.encyclopedia_entry_id:
        record_feedback(
            user_id=turn.user_id,
            entry_id=turn.cache_entry_id,
            article_id=turn.encyclopedia_entry_id,
            answer_id=turn.id,
            accepted=accepted,
            explicit=explicit,
            is_correction=explicit and not accepted,
            was_similar=turn.was_similar,
            question=question,
            comment=comment,
            now=now,
        )

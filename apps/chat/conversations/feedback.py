"""Passes a user's opinion of an answer on to the entries that it came from or went into."""

from datetime import datetime

from apps.answercache.quality.feedback import record_feedback
from apps.chat.models import Turn
from apps.core.errors import Conflict


def give_verdict(*, turn: Turn, verdict: Turn.Verdict, comment: str, now: datetime) -> None:
    if turn.status != Turn.Status.ANSWERED:
        raise Conflict("This question has no answer to give feedback on.")
    is_wrong = verdict is Turn.Verdict.WRONG
    # A wrong answer must not come back as a replay either.
    no_replay = {"replay_key": ""} if is_wrong else {}
    Turn.objects.filter(pk=turn.pk).update(verdict=verdict, **no_replay)
    _vote(turn, accepted=not is_wrong, explicit=True, comment=comment, now=now)


def infer_verdict(*, turn: Turn, accepted: bool, now: datetime) -> None:
    if not turn.verdict:
        _vote(turn, accepted=accepted, explicit=False, comment="", now=now)


def _vote(turn: Turn, *, accepted: bool, explicit: bool, comment: str, now: datetime) -> None:
    if turn.cache_entry_id or turn.encyclopedia_entry_id:
        record_feedback(
            user_id=turn.user_id,
            entry_id=turn.cache_entry_id,
            article_id=turn.encyclopedia_entry_id,
            answer_id=turn.id,
            accepted=accepted,
            explicit=explicit,
            is_correction=explicit and not accepted,
            was_similar=turn.was_similar,
            # A flag shows this to staff, so it is the user's own wording, never a rewrite.
            question=turn.message if turn.is_follow_up else turn.question,
            comment=comment,
            now=now,
        )

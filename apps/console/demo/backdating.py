"""Moves a question that was just answered into the past, so that the charts span some days."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from apps.answercache.models import Audit, SimilarHitTally
from apps.chat.models import Conversation, LookupLog, Turn


@transaction.atomic
def backdate(*, turn: Turn, by: timedelta) -> None:
    """For a conversation's first turn, and at once: a log row cannot move after it is tallied."""
    for rows in (
        LookupLog.objects.filter(user_id=turn.user_id, answer_id=turn.pk),
        Audit.objects.filter(user_id=turn.user_id, created_at=turn.created_at),
        Conversation.objects.filter(pk=turn.conversation_id),
        Turn.objects.filter(pk=turn.pk),
    ):
        rows.update(created_at=F("created_at") - by)
    if turn.was_similar:
        _count_similar_hits(turn.created_at, -1)
        _count_similar_hits(turn.created_at - by, 1)


def _count_similar_hits(moment: datetime, number: int) -> None:
    hour = moment.replace(minute=0, second=0, microsecond=0)
    SimilarHitTally.objects.get_or_create(hour=hour, defaults={"served": 0})
    SimilarHitTally.objects.filter(hour=hour).update(served=F("served") + number)

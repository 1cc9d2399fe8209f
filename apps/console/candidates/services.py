from datetime import datetime

from apps.console.candidates.consistency import compare_answers
from apps.console.candidates.grouping import group_questions
from apps.console.models import QuestionGroup


def find_candidates(*, now: datetime) -> None:
    group_questions(now=now)
    compare_answers()


def close_candidate(*, group_id: int, now: datetime) -> None:
    QuestionGroup.objects.filter(pk=group_id, closed_at=None).update(closed_at=now)

"""Whether different users were told the same thing. Only that verdict is kept."""

import re
from collections.abc import Sequence

from django.conf import settings

from apps.chat.models import LookupLog, Turn
from apps.console.candidates.listing import FEWEST_USERS
from apps.console.models import QuestionGroup
from apps.core.vectors import Matrix
from apps.providers import registry

_MOST_ANSWERS = 8
_AGREEING_COSINE = 0.85
_LIST_MARKER = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def compare_answers() -> None:
    undecided = QuestionGroup.objects.filter(
        is_high_stakes=True,
        is_consistent=None,
        closed_at=None,
        users__gte=FEWEST_USERS,
        asks__lt=settings.CANDIDATE_ASKS,
    )
    for group in undecided:
        answers = _latest_answers(group)
        is_enough = len(answers) >= FEWEST_USERS
        group.is_consistent = is_enough and agree(answers, registry.embedder().embed(answers))
        group.save(update_fields=["is_consistent"])


def agree(answers: Sequence[str], vectors: Matrix) -> bool:
    """Every pair is close in meaning, and all give the same figures."""
    figures = {frozenset(_FIGURE.findall(_LIST_MARKER.sub("", answer))) for answer in answers}
    return len(figures) == 1 and bool((vectors @ vectors.T).min() >= _AGREEING_COSINE)


def _latest_answers(group: QuestionGroup) -> list[str]:
    """One for each user, and only answers that a model wrote."""
    hashes = group.wordings.values("question_hash")
    asked = LookupLog.objects.filter(question_hash__in=hashes, output_tokens__gt=0)
    turns = Turn.objects.filter(
        pk__in=asked.exclude(question="").values("answer_id"), status=Turn.Status.ANSWERED
    )
    latest = turns.exclude(answer="").order_by("user", "-created_at").distinct("user")
    return list(latest.values_list("answer", flat=True)[:_MOST_ANSWERS])

"""Users' wordings that staff might add to a global entry."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Exists, Min, OuterRef, Q

from apps.answercache import judge
from apps.answercache.judge import Ruling
from apps.answercache.models import Phrasing, PhrasingKind
from apps.providers.run import Run

# A wording stays private until it is plainly not one person's.
LEAST_USERS = 3

_OPEN = [PhrasingKind.NEAR_MISS, PhrasingKind.SUGGESTION]


@dataclass(frozen=True)
class Suggestion:
    entry_id: UUID
    question_hash: str
    text: str
    users: int
    is_confirmed: bool


def pending() -> list[Suggestion]:
    """Most asked first. A wording that staff added, or turned down, is settled."""
    settled = Phrasing.objects.filter(
        Q(user=None) | Q(kind=PhrasingKind.DISMISSED),
        entry_id=OuterRef("entry_id"),
        question_hash=OuterRef("question_hash"),
    )
    groups = (
        Phrasing.objects.filter(~Exists(settled), kind__in=_OPEN, entry__is_valid=True)
        .values("entry_id", "question_hash")
        .annotate(
            wording=Min("text"),
            users=Count("user", distinct=True),
            approvals=Count("pk", filter=Q(kind=PhrasingKind.SUGGESTION)),
        )
        .filter(users__gte=LEAST_USERS)
        .order_by("-users", "wording")
    )
    rows = groups.values_list("entry_id", "question_hash", "wording", "users", "approvals")
    return [Suggestion(*row[:4], is_confirmed=row[4] > 0) for row in rows]


def dismiss(*, entry_id: UUID, question_hash: str) -> None:
    asked = Phrasing.objects.filter(entry_id=entry_id, question_hash=question_hash)
    if asked.filter(kind=PhrasingKind.DISMISSED).exists():
        return
    one_each = asked.filter(kind__in=_OPEN).distinct("user_id").values("pk")
    asked.filter(pk__in=one_each).update(kind=PhrasingKind.DISMISSED)


def judge_near_miss(*, phrasing_id: int) -> None:
    unjudged = Phrasing.objects.filter(pk=phrasing_id, kind=PhrasingKind.NEAR_MISS)
    if near_miss := unjudged.select_related("entry").first():
        entry = near_miss.entry
        ruling = judge.rule(
            cached_question=entry.question_text,
            cached_answer=entry.answer_text,
            asked=near_miss.text,
            run=Run(),
        )
        approved = entry.phrasings.filter(
            kind=PhrasingKind.SUGGESTION,
            user=near_miss.user,
            question_hash=near_miss.question_hash,
        )
        if ruling is Ruling.APPLIES and not approved.exists():
            unjudged.update(kind=PhrasingKind.SUGGESTION)
        else:
            unjudged.delete()

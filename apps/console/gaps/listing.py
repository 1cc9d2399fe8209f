"""The subjects that lack a curated answer, with no more of their wording than staff may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import F, Q, QuerySet, Sum

from apps.answercache.faq.nearby import near_vector
from apps.answercache.faq.selectors import live_entries
from apps.answercache.models import AnswerCache
from apps.console.candidates.listing import FEWEST_USERS, covered_hashes
from apps.console.gaps.answered import curated_version
from apps.console.models import AskedWording, Subject
from apps.core.vectors import unit
from apps.providers import registry

ORDERS = {
    "users": ("Most people", F("users").desc()),
    "week": ("This week", F("this_week").desc()),
    "rising": ("Rising", (F("this_week") - F("last_week")).desc()),
}

_WORDINGS_READ = 30
_RELATED = 0.4
_MAY_BE_SHOWN = Q(users__gte=FEWEST_USERS) | Q(is_from_visitor=True)


@dataclass(frozen=True)
class Gap:
    subject: Subject
    # Each was asked by a visitor, or by three different users or more, the most common first.
    wordings: Sequence[str]
    nearest: AnswerCache | None

    @property
    def change(self) -> int:
        return self.subject.this_week - self.subject.last_week


def open_subjects(order: str = "users") -> QuerySet[Subject]:
    """One that has neither a wording nor a word that staff may see is left out."""
    counted = Subject.objects.filter(users__gt=0)
    wordings = _unanswered().filter(group__subject__in=counted).values("group__subject")
    still_asked = wordings.annotate(askers=Sum("users")).filter(askers__gte=FEWEST_USERS)
    can_be_named = ~Q(words=[]) | Q(pk__in=wordings.filter(users__gte=FEWEST_USERS))
    is_common = can_be_named & Q(pk__in=still_asked.values("group__subject"))
    found = counted.filter(is_common | Q(pk__in=wordings.filter(is_from_visitor=True)))
    return found.order_by(ORDERS[order][1], "-users", "-asks", "pk")


def describe_gap(subject: Subject) -> Gap:
    wordings = _unanswered().filter(group__subject=subject).order_by("-users", "text")
    shown = list(wordings.filter(_MAY_BE_SHOWN)[:_WORDINGS_READ])
    commonest = list(wordings[:_WORDINGS_READ]) if subject.users >= FEWEST_USERS else shown
    return Gap(subject, [wording.text for wording in shown], _nearest_entry(commonest))


def dismiss_gap(*, subject_id: int, now: datetime) -> None:
    Subject.objects.filter(pk=subject_id).update(dismissed_at=now, users=0, words=[])


def _unanswered() -> QuerySet[AskedWording]:
    """A wording that staff have just written down goes at once, ahead of the next check."""
    is_just_written = Q(question_hash__in=covered_hashes(is_awaiting_answer=False)) & ~Q(
        checked_version=curated_version()
    )
    return AskedWording.objects.filter(is_answered=False).exclude(is_just_written)


def _nearest_entry(wordings: Sequence[AskedWording]) -> AnswerCache | None:
    embedder_id = registry.embedder().id
    vectors = [each.embedding * each.users for each in wordings if each.embedder == embedder_id]
    if not vectors:
        return None
    near = near_vector(unit(np.sum(vectors, axis=0)), live_entries(), least=_RELATED)
    return next((each.entry for each in near if not each.is_counter), None)

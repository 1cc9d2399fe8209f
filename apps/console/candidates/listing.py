"""Candidates for the FAQ, with no more of their wording than curators may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Q, QuerySet

from apps.answercache.faq.selectors import staff_wordings
from apps.answercache.models import PhrasingKind
from apps.console.models import QuestionGroup
from apps.language.stop_words import STOP_WORDS
from apps.language.tokens import words

FEWEST_USERS = 3


@dataclass(frozen=True)
class Candidate:
    group: QuestionGroup
    # Each was asked by three different users or more, the most common first.
    wordings: Sequence[str]
    # A hint at the topic for when every user put the question differently.
    shared_words: Sequence[str]


def open_groups() -> QuerySet[QuestionGroup]:
    is_wanted = Q(asks__gte=settings.CANDIDATE_ASKS) | Q(is_high_stakes=True, is_consistent=True)
    covered = staff_wordings().filter(entry__is_valid=True).exclude(kind=PhrasingKind.COUNTER)
    return (
        QuestionGroup.objects.filter(is_wanted, users__gte=FEWEST_USERS, closed_at=None)
        .exclude(wordings__question_hash__in=covered.values("question_hash"))
        .order_by("-asks", "pk")
    )


def describe(group: QuestionGroup) -> Candidate:
    wordings = group.wordings.defer("embedding").order_by("-users", "text")
    return Candidate(
        group,
        wordings=[wording.text for wording in wordings if wording.users >= FEWEST_USERS],
        shared_words=shared_words((wording.user_id, wording.text) for wording in wordings),
    )


def shared_words(asked: Iterable[tuple[int, str]]) -> list[str]:
    """Words that enough different users wrote, in alphabetical order."""
    writers: defaultdict[str, set[int]] = defaultdict(set)
    for user_id, text in asked:
        for word in set(filter(str.isalpha, words(text.lower()))) - STOP_WORDS:
            writers[word].add(user_id)
    return sorted(word for word, users in writers.items() if len(users) >= FEWEST_USERS)


def close_candidate(*, group_id: int, now: datetime) -> None:
    QuestionGroup.objects.filter(pk=group_id, closed_at=None).update(closed_at=now)

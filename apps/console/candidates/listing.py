"""Candidates for the FAQ, with no more of their wording than curators may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from apps.answercache.faq import suggestions
from apps.answercache.faq.selectors import live_entries, staff_wordings
from apps.answercache.models import PhrasingKind
from apps.console.models import AskedWording, QuestionGroup
from apps.encyclopedia.models import Entry, Status
from apps.language.stop_words import STOP_WORDS
from apps.language.tokens import words
from apps.providers.query import Query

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
    return (
        QuestionGroup.objects.filter(is_wanted, users__gte=FEWEST_USERS, closed_at=None)
        .exclude(wordings__question_hash__in=covered_hashes())
        .exclude(wordings__question_hash__in=canonical_hashes())
        .exclude(wordings__is_answered=True)
        .order_by("-asks", "pk")
    )


def covered_hashes(**entry_filters: bool) -> QuerySet[Any, Any]:
    """Of the questions and phrasings of entries that are not retired."""
    entries = live_entries().filter(**entry_filters)
    wordings = staff_wordings().filter(entry__in=entries).exclude(kind=PhrasingKind.COUNTER)
    return wordings.values("question_hash")


def canonical_hashes() -> QuerySet[Any, Any]:
    """Of the encyclopedia's entries that answer a request with no domain."""
    return Entry.objects.filter(status=Status.CANONICAL, domain="").values("question_hash")


def visible_wordings() -> list[Query]:
    """Every wording of users' that staff may see, with its vector where one is stored."""
    common = AskedWording.objects.filter(users__gte=FEWEST_USERS).order_by("-users", "text")
    suggested = [Query(suggestion.text) for suggestion in suggestions.pending()]
    queries = [*suggested, *(wording.as_query() for wording in common)]
    return list({query.hash: query for query in queries}.values())


def describe(group: QuestionGroup) -> Candidate:
    wordings = group.wordings.defer("embedding").order_by("-users", "text")
    return Candidate(
        group,
        wordings=[wording.text for wording in wordings if wording.users >= FEWEST_USERS],
        shared_words=shared_words((wording.user_id, wording.text) for wording in wordings),
    )


def shared_words(asked: Iterable[tuple[int, str]], *, most: int | None = None) -> list[str]:
    """Words that enough different users wrote, in alphabetical order: the `most` commonest."""
    writers: defaultdict[str, set[int]] = defaultdict(set)
    for user_id, text in asked:
        for word in set(filter(str.isalpha, words(text.lower()))) - STOP_WORDS:
            writers[word].add(user_id)
    shared = sorted(word for word, users in writers.items() if len(users) >= FEWEST_USERS)
    return sorted(sorted(shared, key=lambda word: -len(writers[word]))[:most])


def close_candidate(*, group_id: int, now: datetime) -> None:
    QuestionGroup.objects.filter(pk=group_id, closed_at=None).update(closed_at=now)

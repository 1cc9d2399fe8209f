"""Keeps a question that the FAQ almost answered, to be judged off the request's path."""

from datetime import datetime

from django.db import transaction

from apps.answercache import judge, locks, tasks
from apps.answercache.faq.index import FaqMatch
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import Phrasing, PhrasingKind
from apps.answercache.types import Key
from apps.core.queue import enqueue
from apps.providers.embedding.scale import scale_named

_NEAR = 0.75
_LONGEST_PHRASING = 300


def note(*, key: Key, matches: list[FaqMatch], now: datetime) -> None:
    """A judge has already seen the unsure matches; without one, only those are worth keeping."""
    best = max(matches, key=lambda match: match.similarity, default=None)
    if best is None or len(key.query.text) > _LONGEST_PHRASING:
        return
    if judge.is_set():
        least = scale_named(key.query.embedder.id).raw(_NEAR)
        is_near = best.verdict is Verdict.DIFFERENT and best.similarity >= least
    else:
        is_near = best.verdict is Verdict.UNSURE
    if is_near:
        _keep(key, best, now)


@transaction.atomic
def _keep(key: Key, match: FaqMatch, now: datetime) -> None:
    owner = {"entry_id": match.entry_id, "user_id": key.user_id}
    known = Phrasing.objects.filter(question_hash=key.query.hash, **owner)
    if locks.lock_entry(match.entry_id) and not known.exists():
        fields = {"kind": PhrasingKind.NEAR_MISS, "similarity": match.similarity, "created_at": now}
        near_miss = Phrasing.of(key.query.text, None, "", **owner, **fields)
        near_miss.save()
        if judge.is_set():
            enqueue(tasks.judge_near_miss, near_miss.pk)

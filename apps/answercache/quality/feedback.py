"""What users make of an answer of any tier: one vote an answer, and the effect of a correction."""

from datetime import datetime
from functools import partial
from uuid import UUID

from django.db import transaction

from apps.answercache import locks, signals, tasks
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.lookup import past_verdicts
from apps.answercache.models import AnswerCache, Flag, Phrasing, Vote
from apps.answercache.quality import audit
from apps.core.queue import enqueue


@transaction.atomic
def record_feedback(
    *,
    user_id: int,
    entry_id: UUID | None,
    answer_id: UUID,
    accepted: bool,
    explicit: bool,
    is_correction: bool,
    was_similar: bool,
    question: str,
    now: datetime,
    comment: str = "",
    article_id: UUID | None = None,
) -> None:
    """Safe to repeat. Feedback on an entry that is gone, or is another user's, does nothing."""
    entry = locks.lock_entry(entry_id) if entry_id else None
    if is_correction and article_id:
        disputed = {"article_id": article_id, "user_id": user_id, "comment": comment, "now": now}
        signals.article_disputed.send(Vote, **disputed)
    if entry_id and (entry is None or entry.user_id not in (None, user_id)):
        return
    vote = Vote(answer_id, entry=entry, article_id=article_id, user_id=user_id, created_at=now)
    vote.is_accepted, vote.is_explicit, vote.is_correction = accepted, explicit, is_correction
    earlier = _cast(vote)
    if entry:
        _tally(entry, vote, earlier)
    if not is_correction:
        return
    if entry and entry.is_global:
        _flag(entry, user_id, question, comment, now)
    elif entry:
        _withdraw(entry, user_id, now)
    is_news = was_similar and not (earlier and earlier.is_correction)
    if is_news and audit.count_report(entry=entry, user_id=user_id, now=now):
        enqueue(tasks.adjust_strictness)


def _cast(vote: Vote) -> Vote | None:
    """What a user said beats what we inferred; among inferences the first stands.

    Gives the vote that the answer had before.
    """
    locks.lock_answer(vote.answer_id)
    if earlier := Vote.objects.filter(answer_id=vote.answer_id).first():
        if not vote.is_explicit and (earlier.is_explicit or not vote.is_correction):
            vote.is_accepted, vote.is_explicit = earlier.is_accepted, earlier.is_explicit
        vote.is_correction |= earlier.is_correction
    vote.save(force_insert=earlier is None)
    return earlier


def _tally(entry: AnswerCache, vote: Vote, earlier: Vote | None) -> None:
    entry.vote_count += earlier is None
    entry.accepted_count += vote.is_accepted - bool(earlier and earlier.is_accepted)
    entry.acceptance_rate = entry.accepted_count / entry.vote_count
    entry.save(update_fields=["vote_count", "accepted_count", "acceptance_rate"])


def _flag(entry: AnswerCache, user_id: int, question: str, comment: str, now: datetime) -> None:
    said = {name: text for name, text in {"question": question, "comment": comment}.items() if text}
    fields = {**said, "hides_entry": True, "created_at": now}
    Flag.objects.update_or_create(entry=entry, user_id=user_id, resolved_at=None, defaults=fields)
    wordings = Phrasing.objects.filter(entry=entry, user_id=user_id)
    for wording in wordings.values_list("question_hash", flat=True):
        transaction.on_commit(partial(past_verdicts.withdraw_approval, entry.pk, wording))
    wordings.delete()


def _withdraw(entry: AnswerCache, user_id: int, now: datetime) -> None:
    """The same question in another mode goes too, or its older answer would surface next."""
    entries = AnswerCache.objects.filter(
        user_id=user_id,
        question_hash=entry.question_hash,
        fingerprint=entry.fingerprint,
        created_at__lte=entry.created_at,
    )
    invalidate(entries, Cause.CALLED_WRONG, now)

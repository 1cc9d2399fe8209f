"""Counts each subject's unanswered asks, so that the Gaps page never reads the log."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from apps.chat.models import LookupLog
from apps.console.candidates.grouping import ASKED
from apps.console.candidates.listing import FEWEST_USERS, shared_words
from apps.console.gaps.answered import check_answered, curated_version, unchecked_wordings
from apps.console.gaps.subjects import assign_subjects
from apps.console.models import LogPosition, Subject
from apps.core import sql

WEEK = timedelta(days=7)

_READER = "gaps"
_WORDS_KEPT = 8
# Enough to name a subject by. Fewer askers can only mean that fewer words are shown.
_ASKERS_READ = 200
_MARK_VISITORS = f"""
    WITH public AS (
        SELECT question_hash FROM ({ASKED}) asked JOIN accounts_user asker ON asker.id = user_id
        WHERE is_visitor
    )
    UPDATE console_askedwording SET is_from_visitor = NOT is_from_visitor
    WHERE is_from_visitor <> (question_hash IN (SELECT question_hash FROM public))
"""
# Anyone can be three visitors, so they never make up the number that brings users to light.
_COUNT = f"""
    WITH everyone AS (
        SELECT subject_id, asked.user_id, is_visitor, question_hash, count(*) AS asks,
            count(*) FILTER (WHERE created_at >= %(week_ago)s) AS this_week,
            count(*) FILTER (
                WHERE created_at >= %(fortnight_ago)s AND created_at < %(week_ago)s
            ) AS last_week,
            max(created_at) AS newest
        FROM ({ASKED}) asked JOIN console_askedwording USING (question_hash)
        JOIN console_questiongroup grouped ON grouped.id = group_id
        JOIN console_subject subject ON subject.id = subject_id
        JOIN accounts_user asker ON asker.id = asked.user_id
        WHERE NOT is_answered AND (dismissed_at IS NULL OR created_at > dismissed_at)
        GROUP BY 1, 2, 3, 4
    ), askers AS (
        SELECT * FROM everyone WHERE is_visitor OR subject_id IN (
            SELECT subject_id FROM everyone WHERE NOT is_visitor
            GROUP BY 1 HAVING count(DISTINCT user_id) >= {FEWEST_USERS}
        )
    )
    SELECT subject_id, sum(asks)::int, count(DISTINCT askers.user_id), sum(this_week)::int,
        sum(last_week)::int, max(newest),
        (array_agg(askers.user_id ORDER BY newest DESC, askers.user_id, text))[:{_ASKERS_READ}],
        (array_agg(text ORDER BY newest DESC, askers.user_id, text))[:{_ASKERS_READ}]
    FROM askers JOIN console_askedwording USING (question_hash)
    GROUP BY 1
"""
_COUNTS = ("asks", "users", "this_week", "last_week", "last_asked_at")


def newest_lookup() -> int:
    return int(LookupLog.objects.aggregate(newest=Max("pk"))["newest"] or 0)


def find_gaps(*, read_to: int, now: datetime) -> None:
    """`read_to` is the newest lookup from before the wordings were grouped."""
    assign_subjects()
    _count(now)
    if check_answered():
        _count(now)
    LogPosition.objects.update_or_create(reader=_READER, defaults={"last_id": read_to})


def is_behind() -> bool:
    """Whether a miss has yet to be counted, or a change to the FAQ to be taken in."""
    read_to = LogPosition.objects.filter(reader=_READER).values_list("last_id", flat=True).first()
    misses = LookupLog.objects.filter(pk__gt=read_to or 0).exclude(question="")
    return misses.exists() or unchecked_wordings(curated_version()).exists()


def _count(now: datetime) -> None:
    periods = {
        "since": now - timedelta(days=settings.CANDIDATE_DAYS),
        "week_ago": now - WEEK,
        "fortnight_ago": now - 2 * WEEK,
    }
    sql.execute(_MARK_VISITORS, periods)
    subjects = [
        Subject(
            pk=subject_id,
            words=shared_words(zip(user_ids, texts, strict=True), most=_WORDS_KEPT),
            **dict(zip(_COUNTS, counts, strict=True)),
        )
        for subject_id, *counts, user_ids, texts in sql.rows(_COUNT, periods)
    ]
    with transaction.atomic():
        Subject.objects.filter(users__gt=0).update(users=0, words=[])
        Subject.objects.bulk_update(subjects, [*_COUNTS, "words"], batch_size=200)

"""Counts a hit of any tier, and draws the random sample that the wrong-hit rate rests on."""

import random
from datetime import datetime

from django.conf import settings
from django.db import transaction

from apps.answercache import judge, locks, tasks
from apps.answercache.models import Audit, AuditSource
from apps.answercache.types import Hit, Key
from apps.core import sql
from apps.core.queue import enqueue

_ADD_ONE = """
    UPDATE answercache_answercache
    SET hit_count = hit_count + 1, last_hit_at = {now}, last_used_at = {now}
"""
# A crash may lose the last moment's counts, which is better than every hit waiting for the disk.
_COUNT = sql.Prepared(f"""
    {_ADD_ONE.format(now="%(now)s")} WHERE id = %(id)s
    RETURNING set_config('synchronous_commit', 'off', true)
""")
_COUNT_SIMILAR = sql.Prepared(f"""
    WITH counted AS ({_COUNT})
    INSERT INTO answercache_similarhittally AS tally (hour, served) VALUES (%(hour)s, 1)
    ON CONFLICT (hour) DO UPDATE SET served = tally.served + 1
    RETURNING set_config('synchronous_commit', 'off', true)
""")
# It never waits for the entry, and takes it only once the user's row is held, which the rest of
# the statement will need. So it cannot deadlock with an edit, or with the closing of the account.
_COUNT_IF_FREE = f"""
    {_ADD_ONE.format(now="%s")} WHERE id = (
        SELECT id FROM answercache_answercache
        WHERE id = %s AND EXISTS (SELECT FROM accounts_user WHERE id = %s FOR KEY SHARE)
        FOR NO KEY UPDATE SKIP LOCKED)
"""


def plain_count(*, hit: Hit, key: Key, now: datetime) -> sql.Change | None:
    """All that most hits need, to go with other writes. If it changes no row, call `record_hit`."""
    if hit.was_similar or hit.companions or hit.entry_id is None:
        return None
    return sql.Change(_COUNT_IF_FREE, [now, now, hit.entry_id, key.user_id])


def record_hit(*, hit: Hit, key: Key, now: datetime) -> None:
    hour = now.replace(minute=0, second=0, microsecond=0)
    statement = _COUNT_SIMILAR if hit.was_similar else _COUNT
    sql.execute(statement, {"id": hit.entry_id, "now": now, "hour": hour})
    for companion in hit.companions:
        sql.execute(_COUNT, {"id": companion.entry_id, "now": now})
    # The judge would be shown only the first of several answers.
    is_auditable = hit.was_similar and not hit.companions
    if is_auditable and random.random() < settings.AUDIT_SHARE and judge.is_set():
        _sample(hit, key, now)


@transaction.atomic
def _sample(hit: Hit, key: Key, now: datetime) -> None:
    audit = Audit(user_id=key.user_id, source=AuditSource.SAMPLE, created_at=now)
    audit.question = key.query.text
    if hit.entry_id is None:
        audit.article = {"id": str(hit.article_id), "question": hit.question, "answer": hit.answer}
    else:
        audit.entry = locks.lock_entry(hit.entry_id)
    if audit.entry or audit.article:
        audit.save()
        enqueue(tasks.judge_audit, audit.pk)

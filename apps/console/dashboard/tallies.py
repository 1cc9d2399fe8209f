"""Folds the lookup log into hourly and daily sums, and reads them back with the log's tail."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max

from apps.chat.models import LookupLog
from apps.console.dashboard.sums import SPEED_STEP, Sums
from apps.console.models import LogPosition, LookupTally
from apps.core import sql

_READER = "tallies"
_BATCH = 100_000
# A page reads at most this many rows of the log itself, however far behind the folding is.
LONGEST_TAIL = 10_000
# Ids are handed out before commit, so the newest rows may have uncommitted ones below them.
_SETTLING = timedelta(minutes=1)
_HOURS_KEPT = timedelta(days=3)

_COLUMNS = [field.name for field in fields(Sums)]
_SUMMED = ", ".join(f"sum({name})::float8" for name in _COLUMNS)
_EARLIER = """
    chat_lookuplog earlier WHERE earlier.id < log.id
        AND (earlier.user_id, earlier.question_hash) = (log.user_id, log.question_hash)
"""
# An acceptance is sent again after a failure, or when its answer has gone stale.
_WAS_ACCEPTED = f"""
    SELECT earlier.accepted_offer FROM {_EARLIER} AND earlier.conversation_id = log.conversation_id
        AND (earlier.offered OR earlier.accepted_offer) ORDER BY earlier.id DESC LIMIT 1
"""
_LOG_ROWS = f"""
    SELECT created_at, mode, coalesce(nullif(ending, ''), tier) AS tier,
        floor(ln(greatest(seconds * 1000, 1)) / ln({SPEED_STEP}::float8))::smallint AS speed,
        1 AS lookups, is_answer::int AS answers, seconds * is_answer::int AS seconds,
        is_question::int AS questions, (is_question AND is_answer)::int AS answered_questions,
        (is_question AND EXISTS (SELECT FROM {_EARLIER} AND earlier.ending = ''))::int AS repeats,
        input_tokens, output_tokens, fast_input_tokens, fast_output_tokens, tokens_saved,
        cached_tokens, cache_write_tokens, fast_cached_tokens, fast_cache_write_tokens,
        searched_vault::int AS vault_searches, offered::int AS offers,
        (accepted_offer AND ({_WAS_ACCEPTED}) IS NOT TRUE)::int AS accepted_offers
    FROM chat_lookuplog log, LATERAL (
        SELECT ending = '' AND (answer_id IS NOT NULL OR tier <> 'computed') AS is_answer,
            NOT (is_later_step OR accepted_offer) AS is_question
    ) _
"""
_FOLD = f"""
    WITH hours AS (
        SELECT date_trunc('hour', created_at) AS start, mode, tier, speed,
            {", ".join(f"sum({name}) AS {name}" for name in _COLUMNS)}
        FROM ({_LOG_ROWS} WHERE id > %(after)s AND id <= %(upto)s) batch GROUP BY 1, 2, 3, 4
    )
    INSERT INTO console_lookuptally AS tally (span, start, mode, tier, speed, {", ".join(_COLUMNS)})
    SELECT span, date_trunc(span, start), mode, tier, speed, {_SUMMED}
    FROM hours, unnest(ARRAY['hour', 'day']) span
    WHERE span = 'day' OR start >= %(first_hour)s
    GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (span, start, mode, tier, speed) DO UPDATE
    SET {", ".join(f"{name} = tally.{name} + excluded.{name}" for name in _COLUMNS)}
"""
_POSITION = (
    f"(SELECT coalesce(max(last_id), 0) FROM console_logposition WHERE reader = '{_READER}')"
)
# One statement sees one snapshot, so a fold that commits meanwhile is counted exactly once.
_READ = f"""
    SELECT start, mode, tier, speed, {_SUMMED} FROM (
        SELECT start, mode, tier, speed, {", ".join(_COLUMNS)} FROM console_lookuptally
        WHERE span = %(span)s AND start >= %(since)s
        UNION ALL
        SELECT date_trunc(%(span)s, created_at), mode, tier, speed, {", ".join(_COLUMNS)}
        FROM ({_LOG_ROWS} WHERE id > {_POSITION} ORDER BY id DESC LIMIT {LONGEST_TAIL}) tail
        WHERE created_at >= %(since)s
    ) tallies
    GROUP BY GROUPING SETS ((start, tier), (mode, tier, speed))
"""
_IS_BEHIND = f"""
    SELECT FROM chat_lookuplog WHERE id > {_POSITION} ORDER BY id OFFSET {LONGEST_TAIL} LIMIT 1
"""


@dataclass(frozen=True)
class Tallies:
    by_start_and_tier: dict[tuple[datetime, str], Sums]
    by_mode_tier_and_speed: dict[tuple[str, str, int], Sums]


def fold_log(*, now: datetime) -> None:
    LogPosition.objects.get_or_create(reader=_READER)
    while _fold_batch(now):
        pass
    LookupTally.objects.filter(span=LookupTally.Span.HOUR, start__lt=now - _HOURS_KEPT).delete()


def read_tallies(span: str, since: datetime) -> Tallies:
    tallies = Tallies({}, {})
    for start, mode, tier, speed, *values in sql.rows(_READ, {"span": span, "since": since}):
        if start:
            tallies.by_start_and_tier[start, tier] = Sums(*values)
        else:
            tallies.by_mode_tier_and_speed[mode, tier, speed] = Sums(*values)
    return tallies


def is_behind() -> bool:
    return bool(sql.rows(_IS_BEHIND))


@transaction.atomic
def _fold_batch(now: datetime) -> bool:
    position = LogPosition.objects.select_for_update().get(reader=_READER)
    batch = LookupLog.objects.filter(pk__gt=position.last_id).order_by("pk")[:_BATCH]
    settled = LookupLog.objects.filter(pk__in=batch, created_at__lt=now - _SETTLING)
    upto = settled.aggregate(last=Max("pk"))["last"]
    if upto is None:
        return False
    sql.execute(_FOLD, {"after": position.last_id, "upto": upto, "first_hour": now - _HOURS_KEPT})
    position.last_id = upto
    position.save()
    return True

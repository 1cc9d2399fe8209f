"""Copies one user's cache to many others, and keeps a smaller state beside it to time in turns."""

from typing import Any

from apps.accounts.models import User
from apps.answercache.models import AnswerCache, Phrasing
from apps.core import sql

# Everybody holds the same questions, the worst case for an index on the question, and no two of a
# user's rows share a page. They are sound by construction, so foreign keys go unchecked.
_COPY_ENTRIES = """
    SET LOCAL session_replication_role = replica;
    CREATE TEMP TABLE copies AS
    SELECT gen_random_uuid() AS copy_id, e.id AS original_id, owner_id
    FROM answercache_answercache e, unnest(%(owners)s) owner_id WHERE e.user_id = %(user)s
    ORDER BY e.id, owner_id;
    INSERT INTO answercache_answercache (id, user_id, {entry_columns})
    SELECT copy_id, owner_id, {entry_columns}
    FROM copies JOIN answercache_answercache ON id = original_id;
    INSERT INTO answercache_phrasing (entry_id, user_id, {phrasing_columns})
    SELECT copy_id, owner_id, {phrasing_columns}
    FROM copies JOIN answercache_phrasing ON entry_id = original_id;
    DROP TABLE copies;
    ANALYZE
"""
_SNAPSHOT = """
    CREATE TABLE snapshot.{table} (LIKE {table} INCLUDING ALL);
    INSERT INTO snapshot.{table} SELECT * FROM {table};
    ANALYZE snapshot.{table}
"""
_CONTINUE_IDS = """
    SELECT setval(pg_get_serial_sequence('snapshot.answercache_phrasing', 'id'), max(id))
    FROM snapshot.answercache_phrasing
"""


def copy_cache(user_id: int, *, users: int) -> int:
    """Gives the id of one of the new users."""
    first = User.objects.count()
    owners = User.objects.bulk_create(User(username=f"user{first + n}") for n in range(users))
    columns = {"entry_columns": _columns(AnswerCache), "phrasing_columns": _columns(Phrasing)}
    ids = [owner.pk for owner in owners]
    sql.execute(_COPY_ENTRIES.format(**columns), {"user": user_id, "owners": ids})
    # So that no timing shares the disk with the writing of these rows.
    sql.execute("CHECKPOINT")
    return ids[len(ids) // 2]


def keep_snapshot() -> None:
    sql.execute("CREATE SCHEMA snapshot")
    for model in (AnswerCache, Phrasing):
        sql.execute(_SNAPSHOT.format(table=model._meta.db_table))
    sql.execute(_CONTINUE_IDS)


def read_snapshot(is_on: bool) -> None:
    sql.execute(f"SET search_path = {'snapshot, ' * is_on}public")


def _columns(model: Any) -> str:
    names = [field.column for field in model._meta.concrete_fields]
    return ", ".join(name for name in names if name not in ("id", "user_id", "entry_id"))

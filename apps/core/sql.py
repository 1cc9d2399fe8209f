"""Plain SQL for hot paths, where compiling an ORM query costs more than running it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection

Params = Sequence[Any] | Mapping[str, Any]


def rows(statement: str, params: Params = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return list(cursor.fetchall())


def execute(statement: str, params: Params = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return int(cursor.rowcount)


def release_connection() -> None:
    """Hand this thread's connection back to the pool before waiting on something slow."""
    if connection.in_atomic_block:
        raise RuntimeError("A transaction must not be held through a slow call.")
    connection.close()

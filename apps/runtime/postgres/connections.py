"""A connection that finds out whether a pooler, such as PgBouncer, stands before the server.

A pooler may run each transaction in another session, so nothing can be kept in one.
"""

from typing import Any, Self

import psycopg
from django.conf import settings

# Compiling a query takes longer than any of ours runs. Poolers refuse this as a start-up option.
_SET_UP = "SELECT pg_backend_pid(), set_config('jit', 'off', false)"


class Connection(psycopg.Connection[Any]):
    """Open it in autocommit mode."""

    is_behind_pooler = False

    @classmethod
    def connect(cls, *args: Any, **options: Any) -> Self:
        connection = super().connect(*args, **options)
        try:
            [(session, _)] = connection.execute(_SET_UP).fetchall()
        except BaseException:
            connection.close()
            raise
        # A pooler greets each client with a made-up process id.
        connection.is_behind_pooler = session != connection.info.backend_pid
        if connection.is_behind_pooler and settings.PREPARED_STATEMENTS is None:
            connection.prepare_threshold = None
        return connection

"""Django's PostgreSQL backend, with a pool that survives a restart of the server.

Django's own health check costs a round trip for each request. A server that stops closes its
connections, and that shows on an idle socket without sending anything.
"""

import select
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg import Connection


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: Any, params: Any) -> Any:
        # A cursor does not keep the text of a statement that the server had prepared.
        return super().last_executed_query(cursor, sql, params) or sql


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if self.pool and _was_hung_up_on(connection):
            self.pool.drain()
            connection.close()
            self.pool.putconn(connection)
            return super().get_new_connection(conn_params)
        return connection

    def chunked_cursor(self) -> Any:
        """Behind a pooler, a cursor on the server cannot outlive its transaction."""
        self.ensure_connection()
        if getattr(self.connection, "is_behind_pooler", False) and not self.in_atomic_block:
            return self.cursor()
        return super().chunked_cursor()


def _was_hung_up_on(connection: Connection[Any]) -> bool:
    poller = select.poll()
    poller.register(connection.fileno(), select.POLLIN)
    return bool(poller.poll(0))

import psycopg
from django.db import connection

from apps.core import sql

HANG_UP_ON_THE_OTHERS = """
    SELECT count(pg_terminate_backend(pid, 10000)) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()
"""


def test_no_request_fails_after_the_server_dropped_every_connection(db):
    with connection.pool.connection(), connection.pool.connection():
        sql.rows("SELECT 1")
    connection.close()
    with psycopg.connect(**connection.get_connection_params()) as outsider:
        assert outsider.execute(HANG_UP_ON_THE_OTHERS).fetchone()[0] >= 3
    for _ in range(4):
        assert sql.rows("SHOW jit") == [("off",)]
        connection.close()

"""What only the database can show."""

import secrets
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import make_conninfo

from config.home import Home
from tests.resilience.client import RECOVERY_SECONDS
from tests.support.live import eventually

_NOT_WHOLE = """
    SELECT d.title FROM vault_document d WHERE status = 'ready' AND NOT (
        (SELECT array_agg(state::text) = '{current}' FROM vault_revision WHERE document_id = d.id)
        AND (
            SELECT count(*) > 0 AND count(*) = max(position) + 1
            FROM vault_chunk WHERE document_id = d.id
        )
    )
"""


class Records:
    def __init__(self, address):
        self.address = address

    @classmethod
    def of(cls, live):
        folder = str(Home(live.home).postgres_socket_folder())
        return cls(make_conninfo(host=folder, port=5432, user="depthaware", dbname="postgres"))

    def column(self, statement, *params):
        with psycopg.connect(self.address) as connection:
            return [row[0] for row in connection.execute(statement, params)]

    @contextmanager
    def locked(self, table):
        """Whoever reads the table meanwhile waits."""
        with psycopg.connect(self.address) as connection:
            connection.execute(f"LOCK TABLE {table}")
            yield

    def check_documents(self):
        """None is stuck, whether or not its upload was acknowledged, and each has one chunk set."""
        waiting = "SELECT id FROM vault_document WHERE status IN ('pending', 'processing')"
        eventually(lambda: not self.column(waiting), RECOVERY_SECONDS)
        assert self.column(_NOT_WHOLE) == []

    def wait_for_a_sweep(self):
        """Leave an erasure unfinished. Only beat and the default worker together will end it."""
        name = secrets.token_hex(8)
        self.column("INSERT INTO vault_erasure (name) VALUES (%s) RETURNING name", name)
        left = "SELECT 1 FROM vault_erasure WHERE name = %s"
        eventually(lambda: not self.column(left, name), RECOVERY_SECONDS)

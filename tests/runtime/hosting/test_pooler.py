"""Behind a real PgBouncer in transaction mode, with no setting but DATABASE_URL."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from tests.runtime.hosting.servers import pgbouncer
from tests.support.live import eventually

ADVISORY_LOCKS = "SELECT FROM pg_locks WHERE locktype = 'advisory'"
LEASE = {"title": "Lease", "text": "The deposit for the flat is 800 euros."}
# Two sessions are open, so that one statement after another changes between them.
ITERATE = """
from django.contrib.auth.models import Permission
from apps.runtime import database
with database.one_at_a_time():
    Permission.objects.count()
print(len(list(Permission.objects.iterator(5))) == Permission.objects.count() > 5)
"""


@pytest.fixture
def pooled(database, install, server_folder):
    """Starts a pooler with so many sessions, and points the installation at it."""
    database.administer("CREATE EXTENSION vector")
    folder = Path(tempfile.mkdtemp(dir=server_folder))
    folder.chmod(0o755)
    with ExitStack() as stack:

        def start(sessions):
            url = stack.enter_context(pgbouncer(folder, database.url, sessions=sessions))
            stack.callback(install.stop)
            install.environment["DATABASE_URL"] = url
            return url

        yield start


def jit_in_each_session(url, sessions):
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(url)) for _ in range(sessions)]
        return [client.execute("SHOW jit").fetchone()[0] for client in clients]


def test_everything_works_behind_it_with_redis_over_tls(pooled, install, secure_redis):
    url = pooled(sessions=4)
    install.environment |= {"REDIS_URL": secure_redis(), "DEPTHAWARE_WEB_PROCESSES": "1"}
    install.start()
    assert jit_in_each_session(url, 4) == ["off"] * 4
    key = install.create_key("alice")

    def call(method, path, body=None):
        reply = install.request(method, f"/api/v1/{path}", key=key, json=body)
        assert reply.status < 300, reply.text
        return reply.json()

    path = f"documents/{call('POST', 'documents', LEASE)['id']}"
    eventually(lambda: call("GET", path)["status"] == "ready")
    question = {"question": "What is the deposit for the flat?", "mode": "contemplate"}
    assert "800 euros" in call("POST", "ask", question)["answer"]
    with ThreadPoolExecutor(4) as pool:
        hits = pool.map(lambda _: call("POST", "ask", {"question": "What is OSQR?"}), range(20))
    assert {hit["metadata"]["tier"] for hit in hits} == {"exact"}
    eventually(lambda: install.request("GET", "/healthz").json()["status"] == "ok")


def test_machines_take_turns_to_migrate_through_two_sessions(pooled, install, database):
    database.administer(f"ALTER ROLE {database.name} SET idle_in_transaction_session_timeout = 900")
    pooled(sessions=2)
    with ThreadPoolExecutor(3) as pool:
        keys = set(pool.map(install.create_key, ["alice", "bob", "carol"]))

    assert len(keys) == 3
    assert database.administer(ADVISORY_LOCKS) == []
    assert install.run("shell", "--no-imports", "-c", ITERATE).stdout == "True\n"

"""A web process dies with one file half received, and another stored but not yet recorded."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx2
import psycopg

from tests.resilience.client import RECOVERY_SECONDS, Client
from tests.resilience.processes import another_web
from tests.resilience.slow import FORM, SlowClient, form_with
from tests.support.live import eventually


@contextmanager
def nothing_can_be_recorded(records):
    with psycopg.connect(records.address) as connection:
        connection.execute("LOCK TABLE vault_document IN SHARE MODE")
        yield


def crash_in_mid_upload(live, records, stored_names, temporary):
    key, body = live.create_key("uploader"), form_with(b"a" * 20_000_000)
    headers = {"Authorization": f"Bearer {key}", "Content-Type": FORM, "Content-Length": len(body)}
    with another_web(live, {"TMPDIR": str(temporary)}) as web, Client(web.url, key) as client:
        client.wait_for(client.add("Will", "The piano goes to my niece."), "ready")
        before = stored_names()
        with (
            closing(SlowClient(web.port)) as half,
            ThreadPoolExecutor() as pool,
            nothing_can_be_recorded(records),
        ):
            half.begin("POST", "/api/v1/documents", headers).send(body[:15_000_000])
            upload = pool.submit(client.add, "Lease", "The rent is due on the first.")
            [orphan] = eventually(lambda: stored_names() - before)
            os.killpg(web.process.pid, signal.SIGKILL)
            assert isinstance(upload.exception(), httpx2.TransportError)

    assert [file for file in temporary.iterdir() if file.stat().st_size > 1_000_000] == []
    # Spares the test the lease's half minute.
    records.column("UPDATE vault_arrival SET lease_until = now() RETURNING name")
    eventually(lambda: orphan not in stored_names(), RECOVERY_SECONDS)
    assert set(records.column("SELECT file FROM vault_revision")) <= stored_names()

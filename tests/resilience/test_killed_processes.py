import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.resilience.client import Client, wait_until_healthy
from tests.resilience.copies import QUESTION, HeldAnswers, has_waited
from tests.resilience.processes import children, running_command
from tests.resilience.traffic import BROKEN_CONNECTION
from tests.support.live import eventually, free_port

CLAUSES = 1500


def start_long_job(client, title):
    clauses = (f"Clause {n} of the {title} binds both parties for a year." for n in range(CLAUSES))
    path = client.add(title, "\n\n".join(clauses))
    client.wait_for(path, "processing")
    return path


def test_documents_are_indexed_once_after_their_workers_are_killed(live, client, load, records):
    with load():
        first = start_long_job(client, "charter")
        for job in children(live.pid("worker-indexing")):
            os.kill(job, signal.SIGKILL)
        second = start_long_job(client, "treaty")
        for name in ("worker-indexing", "worker-default", "beat"):
            os.killpg(live.pid(name), signal.SIGKILL)
        for path in (first, second):
            document = client.wait_for(path, "ready")
            attempts = "SELECT attempts FROM vault_revision WHERE document_id = %s"
            assert records.column(attempts, document["id"]) == [2]
    records.check_documents()


@pytest.fixture
def second_web(live):
    port = free_port()
    with running_command(live, "web", "--port", port):
        wait_until_healthy(url := f"http://127.0.0.1:{port}")
        yield url


def test_a_copy_takes_over_from_a_web_process_killed_mid_answer(
    live, second_web, service_key, user, client, model, load, records
):
    held = HeldAnswers(model)
    with (
        load(may_fail_with={BROKEN_CONNECTION}),
        Client(second_web, service_key, user) as elsewhere,
        ThreadPoolExecutor(11) as pool,
    ):
        leader = pool.submit(client.answer, QUESTION)
        eventually(lambda: held.calls)
        copies = [pool.submit(elsewhere.answer, QUESTION) for _ in range(10)]
        time.sleep(2)  # For the copies to arrive. Their traces show below that they did.
        assert len(held.calls) == 1
        os.killpg(live.pid("web"), signal.SIGKILL)
        assert isinstance(leader.exception(), httpx2.TransportError)
        held.released.set()
        answers = [copy.result() for copy in copies]
        assert {answer["answer"] for answer in answers} == {"Answer 2."}
        assert len(held.calls) == 2
        assert all(has_waited(elsewhere, answer) for answer in answers)
        wait_until_healthy(live.url)
        assert len(client.get("conversations").json()["results"]) == 11
    records.check_documents()

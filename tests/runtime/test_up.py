"""One real installation, followed through its life. These tests run in order."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from apps.runtime import locks
from apps.runtime.embedded import running_services
from config.home import Home
from tests.runtime.probes import query, total
from tests.support.live import Install, eventually, live_install


@pytest.fixture(scope="module")
def live():
    with live_install({"DEPTHAWARE_METRICS_TOKEN": "token"}) as install:
        yield install


@pytest.fixture(scope="module")
def key(live):
    return live.create_key("alice")


def is_healthy(live):
    return live.request("GET", "/healthz").json()["status"] == "ok"


def is_listening(live):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", live.port)) == 0


def has_servers(live):
    return any(locks.is_held(lock) for lock in (live.home / "run").glob("*.lock"))


def test_the_printed_command_answers_from_another_terminal(live):
    assert re.search(r"the user admin with the password \S{16}", live.output)
    assert "OSQR" in live.run_printed_command()


def test_a_second_up_on_the_home_is_refused(live):
    assert "Already running" in live.run("up", check=False).stderr


def test_metrics_add_up_across_web_processes(live):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: live.request("GET", "/nowhere"), range(40)))
    for _ in range(4):
        text = live.request("GET", "/metrics", key="token").text
        assert total(text, "depthaware_http_request_seconds_count", status="404") == 40


def test_a_client_that_reads_only_after_sending_everything_is_told_the_limit(live, key):
    reply = live.request("POST", "/api/v1/ask", key=key, json={"question": "a" * 30_000_000})
    assert reply.json()["error"]["code"] == "too_large"


def test_processes_that_die_are_restarted(live, key):
    for name in ("web", "worker-indexing"):
        os.kill(live.pid(name), signal.SIGKILL)
    eventually(lambda: live.output.count("was restarted") == 2)
    eventually(lambda: is_healthy(live))
    note = {"title": "Lease", "text": "The deposit is 950 euros."}
    document = live.request("POST", "/api/v1/documents", key=key, json=note).json()
    path = f"/api/v1/documents/{document['id']}"
    eventually(lambda: live.request("GET", path, key=key).json()["status"] == "ready")


def test_a_backup_of_a_running_install_is_restored_elsewhere(live, key, tmp_path):
    note = {"title": "Café", "text": "Crème brûlée costs 7,50 €."}
    live.request("POST", "/api/v1/documents", key=key, json=note)
    live.run("backup", tmp_path / "backup.zip")
    copy = Install(tmp_path)
    with running_services(Home(copy.home), durable=False):
        copy.run("restore", tmp_path / "backup.zip")
        assert (
            query(Home(copy.home), "SELECT count(*) FROM vault_document WHERE title = 'Café'") == 1
        )
        assert "--replace" in copy.run("restore", tmp_path / "backup.zip", check=False).stderr
    assert files_in(copy.home / "uploads") == files_in(live.home / "uploads") != {}
    assert (copy.home / "secret_key").read_text() == (live.home / "secret_key").read_text()


def files_in(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_a_killed_run_leaves_nothing_behind_and_the_next_keeps_the_data(live, key):
    live.process.kill()
    live.process.wait()
    eventually(lambda: not is_listening(live) and not has_servers(live))
    live.start()
    assert "password" not in live.output
    assert live.request("GET", "/api/v1/documents", key=key).status == 200


def test_an_interrupt_stops_everything(live):
    live.process.send_signal(signal.SIGINT)
    assert live.process.wait(120) == 0
    assert not is_listening(live)
    assert not has_servers(live)
    assert "Traceback" not in live.output

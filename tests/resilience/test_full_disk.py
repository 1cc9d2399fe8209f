"""A whole installation, with its temporary files and its own output, on a disk that fills up."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from apps.core.disk import RESERVE_BYTES
from tests.resilience.client import Client, health, wait_until_healthy
from tests.resilience.processes import children
from tests.resilience.records import Records
from tests.resilience.traffic import FAQ
from tests.runtime.probes import total
from tests.support.live import Install, eventually

MB = 1024 * 1024
TEXT = "The deposit for the flat is 800 euros."


@pytest.fixture(scope="module")
def disk():
    with tempfile.TemporaryDirectory(prefix="depthaware-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("Mounting a small disk needs root.")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def live(disk, environment):
    settings = {"TMPDIR": str(disk), "DEPTHAWARE_METRICS_TOKEN": "token"}
    install = Install(disk, environment | settings)
    try:
        install.start()
        wait_until_healthy(install.url)
        yield install
    finally:
        install.stop()


@pytest.fixture(scope="module")
def client(live):
    with Client(live.url, live.create_key("alice")) as made:
        yield made


@pytest.fixture(scope="module")
def lease(client):
    path = client.add("Lease", TEXT)
    client.wait_for(path, "ready")
    return path


@pytest.fixture
def fill(live, disk, client, lease):
    """Takes all the room there is. Afterwards, everything must work again by itself."""

    def fill():
        with (disk / "filler").open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(MB))

    yield fill
    (disk / "filler").unlink()
    wait_until_healthy(live.url)
    client.wait_for(client.add("Will", f"The piano goes to {os.urandom(4).hex()}."), "ready")
    assert live.process.poll() is None
    recorded = set(Records.of(live).column("SELECT file FROM vault_revision"))
    uploads = live.home / "uploads"
    assert {str(file.relative_to(uploads)) for file in uploads.glob("*/*/*")} == recorded


def fill_until_the_reserve_gives(live, fill):
    reserve = live.home / "disk_reserve"
    eventually(lambda: reserve.stat().st_size == RESERVE_BYTES)
    fill()
    eventually(lambda: reserve.stat().st_size < RESERVE_BYTES)


def fill_to_the_last_byte(live, fill):
    """As a runaway program would, it also takes what the reserve gives back."""
    fill_until_the_reserve_gives(live, fill)
    fill()


def check_reads(client, lease):
    for path in ("me", "me/export", "documents", "inventory", "conversations", lease):
        assert client.get(path).status_code == 200, path
    assert (
        client.get(f"{lease}/download").text == client.get(f"{lease}/text").json()["text"] == TEXT
    )
    assert client.post("search", json={"query": "deposit"}).json()["results"]


def check_refused(reply):
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "disk_full")
    assert "disk is full" in reply.json()["error"]["message"]


def check_uploads_are_refused(client, lease):
    check_refused(client.post("documents", json={"title": "Note", "text": "Buy milk."}))
    check_refused(client.put(lease, json={"text": "The deposit is waived."}))
    check_refused(client.post("documents", files={"file": ("big.txt", b"a" * 30 * MB)}))
    chunks = iter([b'{"title": "Big", "text": "', b"a" * 30 * MB, b'"}'])
    check_refused(
        client.post("documents", content=chunks, headers={"Content-Type": "application/json"})
    )


def test_reads_and_questions_go_on_and_uploads_are_refused(live, client, lease, fill):
    workers = children(live.pid("web"))
    fill_until_the_reserve_gives(live, fill)

    check_reads(client, lease)
    check_uploads_are_refused(client, lease)
    assert client.answer(FAQ)["metadata"]["cache_hit"]
    assert not health(live.url)["components"]["disk"]["ok"]
    scraped = live.request("GET", "/metrics", key="token").text
    assert total(scraped, "depthaware_http_request_seconds_count", status="503") == 4
    assert children(live.pid("web")) == workers


def test_with_no_byte_left_the_database_names_the_disk(live, client, lease, fill):
    def store_an_answer():
        entry = {"question": f"What is {os.urandom(8).hex()}?", "answer": os.urandom(9000).hex()}
        return client.post("cache/entries", json=entry)

    fill_to_the_last_byte(live, fill)

    replies = (store_an_answer() for _ in range(200))
    check_refused(next(reply for reply in replies if not reply.is_success))
    check_uploads_are_refused(client, lease)
    check_reads(client, lease)
    hits = (client.answer(FAQ)["metadata"] for _ in range(200))
    assert next(hit for hit in hits if hit.get("unsaved"))["cache_hit"]
    for _ in range(60):
        assert client.post("cache/lookup", json={"question": FAQ}).json()["hit"]


@pytest.mark.parametrize("name", ["web", "postgres", "redis"])
def test_a_process_that_dies_on_a_full_disk_comes_back(live, client, lease, fill, name):
    fill_to_the_last_byte(live, fill)
    before = live.pid(name)

    os.kill(before, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)

    eventually(lambda: live.pid(name) != before)
    for part in ("database", "redis"):
        eventually(lambda part=part: health(live.url)["components"][part]["ok"])
    check_reads(client, lease)


def test_the_installation_starts_on_a_full_disk(live, client, lease, fill):
    live.stop()
    fill()
    live.start()

    check_reads(client, lease)
    check_uploads_are_refused(client, lease)

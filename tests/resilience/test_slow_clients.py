"""Clients that send or read slowly, against one web process with two database connections."""

import time
from contextlib import ExitStack, closing
from http.client import IncompleteRead

import pytest

from tests.resilience.client import Client, new_user
from tests.resilience.processes import another_web
from tests.resilience.slow import FORM, JSON, SlowClient, form_with
from tests.resilience.traffic import FAQ
from tests.support.live import eventually

PATIENCE_SECONDS = 8
THREADS = 40
# More than the kernel's buffers take. It is no text, so indexing gives up on it at once.
LARGE = bytes(range(256)) * 40_000


@pytest.fixture(scope="module")
def web(live, service_key):
    settings = {
        "DEPTHAWARE_CLIENT_SECONDS": str(PATIENCE_SECONDS),
        "DEPTHAWARE_DATABASE_CONNECTIONS": "2",
        "DEPTHAWARE_WEB_PROCESSES": "1",
        "DEPTHAWARE_WEB_THREADS": str(THREADS),
    }
    with another_web(live, settings) as server:
        # So that nothing is still loading while a deadline runs.
        with Client(server.url, service_key, new_user()) as first:
            first.answer(FAQ)
            first.post(f"{server.url}/mcp", json={})
        yield server


@pytest.fixture
def connect(web):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(SlowClient(web.port)))


@pytest.fixture
def begin(connect, service_key, user):
    def begin(method, path, content_type=JSON, length=0, **more):
        headers = {
            "Authorization": f"Bearer {service_key}",
            "X-On-Behalf-Of": user,
            "Content-Type": content_type,
            **({"Transfer-Encoding": "chunked"} if length is None else {"Content-Length": length}),
        }
        return connect().begin(method, path, headers | more)

    return begin


@pytest.fixture
def another_is_served(web, service_key):
    def check():
        with Client(web.url, service_key, new_user()) as other:
            assert other.answer(FAQ)["metadata"]["cache_hit"]
            assert other.get("documents").status_code == 200

    return check


@pytest.fixture
def download(client):
    reply = client.post("documents", files={"file": ("large.bin", LARGE)}).raise_for_status()
    return f"/api/v1/documents/{reply.json()['id']}/download"


def test_stalled_bodies_hold_no_connection_and_get_408(begin, another_is_served):
    kinds = [
        ("/api/v1/documents", FORM, 5_000_000),
        ("/api/v1/documents", JSON, 5000),
        ("/api/v1/documents", JSON, None),
        ("/api/v1/ask", JSON, 50),
        ("/v1/chat/completions", JSON, 5000),
        ("/v1/responses", JSON, 5000),
        ("/mcp", JSON, 5000),
    ]
    stalled = [begin("POST", *kind) for kind in kinds * 2]
    time.sleep(1)

    another_is_served()
    assert not any(each.has_reply() for each in stalled)
    assert {each.refusal() for each in stalled} == {(408, "request_timeout")}


def test_a_stalled_form_or_header_gets_408(begin, connect):
    form = begin("POST", "/login", FORM, 5000, Cookie=f"csrftoken={'a' * 32}")
    header = connect()
    header.send(b"GET /healthz HTTP/1.1\r\nHost: 127.")

    assert (form.reply().status, header.reply().status) == (408, 408)


def test_a_steady_upload_outlasts_the_deadline_and_a_trickle_does_not(begin, client):
    body = form_with(b"The rent is due on the first. " * 600)
    steady = begin("POST", "/api/v1/documents", FORM, len(body))
    trickle = begin("POST", "/api/v1/documents", FORM, len(body))
    for step, start in enumerate(range(0, len(body), 400)):
        steady.send(body[start : start + 400])
        if not trickle.has_reply():
            trickle.send(body[step : step + 1])
        time.sleep(PATIENCE_SECONDS / 25)

    assert trickle.has_reply()
    assert trickle.refusal() == (408, "request_timeout")
    assert steady.reply().status == 201
    assert len(client.get("documents").json()["results"]) == 1


def test_readers_hold_no_connection_and_one_that_stops_is_dropped(
    begin, download, another_is_served
):
    steady, *stopped = [begin("GET", download).reply() for _ in range(10)]
    another_is_served()
    received = b""
    for _ in range(50):
        received += steady.read(8000)
        time.sleep(PATIENCE_SECONDS / 20)

    assert received + steady.read() == LARGE
    for reply in stopped:
        with pytest.raises((ConnectionError, IncompleteRead)):
            reply.read()


def test_one_users_slow_clients_leave_threads_for_the_others(begin, another_is_served):
    crowd = [begin("POST", "/api/v1/documents", FORM, 5000) for _ in range(THREADS + 20)]
    eventually(lambda: sum(not each.has_reply() for each in crowd) <= THREADS / 2, 20)
    refused = [each for each in crowd if each.has_reply()]
    assert {each.refusal() for each in refused} == {(429, "too_many_slow_requests")}

    body = form_with(b"Another user's note.")
    slow = begin("POST", "/api/v1/documents", FORM, len(body), **{"X-On-Behalf-Of": new_user()})
    another_is_served()
    time.sleep(2)
    slow.send(body)
    assert slow.reply().status == 201


def test_clients_that_never_hang_up_delay_nobody(begin):
    """gunicorn would wait two seconds for each of these, and accept nobody meanwhile."""
    started = time.monotonic()
    for _ in range(20):
        assert begin("GET", "/api/v1/me", Connection="close").reply().status == 200

    assert time.monotonic() - started < 20

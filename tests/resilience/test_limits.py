"""Input past each default limit, sent to processes that have too little memory to take it in."""

import json
import zipfile
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.formats.files import pdf, saved
from tests.resilience.client import Client
from tests.resilience.processes import children, memory_capped
from tests.resilience.traffic import FAQ

MB = 1024 * 1024
SPARE_MB = 150
# Generous, yet far less than reading any of the large inputs through would take.
PATIENCE_SECONDS = 10


@pytest.fixture(autouse=True)
def capped(live, client):
    def processes():
        return {*children(live.pid("web")), *children(live.pid("worker-indexing"))}

    client.wait_for(client.add("Warm-up", "This loads the embedder."), "ready")
    client.timeout = PATIENCE_SECONDS
    before = processes()
    with memory_capped(before, spare_mb=SPARE_MB):
        yield
        assert client.answer(FAQ)["metadata"]["cache_hit"]
    assert processes() == before


@pytest.fixture(scope="module")
def staff(live):
    with Client(live.url, live.create_key("admin")) as made:
        made.timeout = PATIENCE_SECONDS
        yield made


def refusal(reply):
    assert reply.is_client_error, reply.text
    return reply.json()["error"]["message"]


def unpacks_to_a_gigabyte(part):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("[Content_Types].xml", "<Types/>")
            with archive.open(part, "w") as content:
                for _ in range(1024):
                    content.write(b" " * MB)

    return saved(save)


@pytest.mark.parametrize("length", [32_001, 3 * MB])
def test_a_long_question(client, length):
    assert "32,000" in refusal(client.ask("a" * length))


def test_a_large_json_body(client):
    assert "4,194,304" in refusal(client.ask("a" * 5 * MB))


@pytest.mark.parametrize("size", [50 * MB + 1, 200 * MB])
def test_a_large_file(client, size):
    assert "50 MB" in refusal(client.post("documents", files={"file": ("big.txt", b"a" * size)}))
    assert len(client.get("documents").json()["results"]) == 1


def test_a_client_that_reads_only_after_sending_everything_is_told_the_limit(live, service_key):
    note = {"title": "Big", "text": "a" * 60 * MB}
    headers = {"X-On-Behalf-Of": "someone"}
    reply = live.request("POST", "/api/v1/documents", key=service_key, json=note, headers=headers)
    assert (reply.status, "50 MB" in reply.text) == (413, True)


@pytest.mark.parametrize(
    ("path", "content_type"),
    [
        ("/api/v1/ask", "application/json"),
        ("/api/v1/documents", "application/json"),
        ("/api/v1/documents", "multipart/form-data; boundary=b"),
        ("/api/v1/admin/seed-cache", "multipart/form-data; boundary=b"),
        ("/v1/chat/completions", "application/json"),
        ("/mcp", "application/json"),
    ],
)
def test_a_body_of_ten_gigabytes_is_refused_unread(live, staff, path, content_type):
    headers = {
        "Authorization": staff.headers["Authorization"],
        "Content-Type": content_type,
        "Content-Length": str(10 * 1024 * MB),
    }
    with closing(HTTPConnection("127.0.0.1", live.port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST", path, headers=headers)
        reply = connection.getresponse()
        assert reply.status == 413
        assert "limit" in json.load(reply)["error"]["message"]


def failure_of(client, name, content):
    document = client.post("documents", files={"file": (name, content)}).raise_for_status().json()
    return client.wait_for(f"documents/{document['id']}", "ready", "failed")["error"]


def test_a_document_that_unpacks_past_the_limit(client):
    assert "250 MB" in failure_of(client, "big.docx", unpacks_to_a_gigabyte("word/document.xml"))


def test_too_many_pages(client):
    assert "the limit is 5,000" in failure_of(client, "long.pdf", pdf(*["A page."] * 5001))


@pytest.mark.parametrize("rows", [201, 100_000])
def test_too_many_faq_rows(staff, rows):
    table = "question,answer\n" + "".join(f"What is item {n}?,Item {n}.\n" for n in range(rows))
    reply = staff.post("admin/seed-cache", files={"file": ("faq.csv", table)}, data={"replace": 1})
    assert "200" in refusal(reply)
    assert staff.post("cache/lookup", json={"question": "What is item 1?"}).json()["hit"] is None


def test_an_faq_workbook_that_unpacks_past_the_limit(staff):
    workbook = unpacks_to_a_gigabyte("xl/workbook.xml")
    assert "limit" in refusal(
        staff.post("admin/seed-cache", files={"file": ("faq.xlsx", workbook)})
    )

"""Uploads through boto3, to a bucket that grants only the rights that the manual lists."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.base import ContentFile

from apps.vault import storage
from apps.vault.models import Erasure
from config.settings import services

DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
LEASE = {"title": "Lease", "text": "The deposit is 800 euros."}


class Bucket(BaseHTTPRequestHandler):
    """As on AWS, a missing object is a 403 to whoever may not list the bucket."""

    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.attempts.append(self.path)
        if self.server.is_read_only or not self.path.startswith("/uploads/documents/"):
            return self.reply(403, DENIED)
        self.server.objects[self.path] = content
        return self.reply(200)

    def do_GET(self):
        content = self.server.objects.get(self.path)
        self.reply(*((403, DENIED) if content is None else (200, content)))

    do_HEAD = do_GET

    def do_DELETE(self):
        if self.server.is_read_only:
            return self.reply(403, DENIED)
        self.server.objects.pop(self.path, None)
        return self.reply(204)

    def reply(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def bucket(settings, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.objects, server.attempts, server.is_read_only = {}, [], False
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name, value in {
        "DEPTHAWARE_S3_URL": f"http://127.0.0.1:{server.server_port}",
        "DEPTHAWARE_S3_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "depthaware",
        "AWS_SECRET_ACCESS_KEY": "loopback-only",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    settings.S3_BUCKET = "uploads"
    settings.STORAGES = {**settings.STORAGES, "default": services._uploads_storage("uploads")}
    yield server
    server.shutdown()
    server.server_close()


def test_a_document_is_stored_read_and_erased_without_listing(api, worker, bucket):
    response = api.post("/api/v1/documents", LEASE)
    assert response.status_code == 201
    url = f"/api/v1/documents/{response.json()['id']}"
    worker.drain()

    assert api.get(url).json()["status"] == "ready"
    assert b"".join(api.get(f"{url}/download")) == LEASE["text"].encode()
    assert list(bucket.objects.values()) == [LEASE["text"].encode()]
    assert api.delete(url).status_code == 204
    assert bucket.objects == {}


def test_a_large_file_goes_up_in_one_piece(db, bucket):
    with storage.stored([ContentFile(bytes(9_000_000))]) as [name]:
        assert bucket.attempts == [f"/uploads/{name}"]


def test_a_missing_right_is_named(api, bucket):
    bucket.is_read_only = True
    response = api.post("/api/v1/documents", LEASE)

    assert response.status_code == 503
    assert "PutObject: AccessDenied" in response.json()["error"]["message"]


def test_a_failed_upload_that_arrives_after_the_first_sweep_is_erased(api, bucket):
    bucket.is_read_only = True
    assert api.post("/api/v1/documents", LEASE).status_code == 503
    bucket.is_read_only = False
    storage.erase_leftovers()
    bucket.objects[bucket.attempts[0]] = b"late"
    storage.erase_leftovers()

    assert (bucket.objects, Erasure.objects.count()) == ({}, 0)


def test_a_file_that_cannot_be_taken_back_is_erased_later(db, bucket):
    def fail_to_record():
        with storage.stored([ContentFile(b"unrecorded")]):
            bucket.is_read_only = True
            raise LookupError

    with pytest.raises(LookupError):
        fail_to_record()
    assert list(bucket.objects.values()) == [b"unrecorded"]
    bucket.is_read_only = False
    storage.erase_leftovers()

    assert (bucket.objects, Erasure.objects.count()) == ({}, 0)

import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.vault.models import Chunk, Document
from tests.formats import files
from tests.vault.factories import indexed_document, pending_document

URL = "/api/v1/documents"


def send(method, url, name, content, **fields):
    return method(url, {"file": SimpleUploadedFile(name, content), **fields}, format="multipart")


def download(api, url):
    return b"".join(api.get(f"{url}/download").streaming_content)


def test_a_text_is_accepted_at_once_and_indexed_by_the_worker(api, worker):
    response = api.post(URL, {"title": "Le\0ase 1/2", "text": " Rent\0 is due.\n"})
    body, url = response.json(), f"{URL}/{response.json()['id']}"
    assert response.status_code == 201
    assert (body["status"], body["error"], body["warnings"]) == ("pending", None, [])
    assert api.get(f"{url}/text").status_code == 409
    worker.drain()
    assert [api.get(url).json()[key] for key in ("title", "status")] == ["Lease 1/2", "ready"]
    assert api.get(f"{url}/text").json() == {"text": " Rent is due.\n"}


def test_files_need_nothing_but_the_storage_api(api, worker, settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": memory}
    content = files.pdf("One", "Two")
    url = f"{URL}/{send(api.post, URL, 'Lease.PDF', content).json()['id']}"
    worker.drain()
    assert api.get(url).json()["title"] == "Lease"
    assert sorted(Chunk.objects.values_list("page", "text")) == [(1, "One"), (2, "Two")]
    assert download(api, url) == content
    assert api.delete(url).status_code == 204
    assert api.get(url).status_code == 404


@pytest.mark.parametrize(("name", "content"), [("new.txt", b""), ("new.pdf", b"%PDF-1.4 torn")])
def test_a_failed_replacement_is_visible_and_leaves_the_old_one(api, user, worker, name, content):
    url = f"{URL}/{indexed_document(user, 'Lease', 'Rent is due.').pk}"
    assert send(api.put, url, name, content).json()["status"] == "pending"
    worker.drain()
    body = api.get(url).json()
    assert (body["status"], body["title"], body["searchable"]) == ("failed", "Lease", True)
    assert "previous version is still in use" in body["error"]
    assert api.get(f"{url}/text").json()["text"] == "Rent is due."
    assert download(api, url) == b"Rent is due."
    found = api.post("/api/v1/search", {"query": "rent", "limit": 1}).json()["results"]
    assert found[0]["excerpt"] == "Rent is due."

    assert api.post(f"{url}/retry").json()["status"] == "pending"
    api.put(url, {"text": "Rent is late."})
    worker.drain()
    assert [api.get(url).json()[key] for key in ("title", "error")] == ["Lease", None]
    assert api.post(f"{url}/retry").status_code == 409


def test_a_chosen_title_outlives_a_new_file(api, worker):
    url = f"{URL}/{send(api.post, URL, 'v1.txt', b'One.', title='Lease').json()['id']}"
    send(api.put, url, "v2.txt", b"Two.")
    worker.drain()
    assert [api.get(url).json()[key] for key in ("title", "file_name")] == ["Lease", "v2.txt"]


def test_duplicates(api, other_api, stored_files):
    first = send(api.post, URL, "a.txt", b"Same.").json()
    again = send(api.post, URL, "a.txt", b"Same.").json()
    assert (again["id"], stored_files()) == (first["id"], [b"Same."])
    assert "duplicate" in again["warnings"][0]

    renamed = send(api.post, URL, "b.txt", b"Same.").json()
    assert renamed["id"] != first["id"]
    assert first["id"] in renamed["warnings"][0]

    assert send(api.post, URL, "a.txt", b"Different.").json()["warnings"] == []
    assert send(other_api.post, URL, "a.txt", b"Same.").json()["warnings"] == []
    assert Document.objects.count() == 4


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_duplicate_names_its_original_only_while_that_is_one(api, worker, is_deleted):
    first = send(api.post, URL, "Secret.txt", b"Same.").json()
    copy = send(api.post, URL, "b.txt", b"Same.").json()
    assert copy["duplicate_of"] == {"id": first["id"], "title": "Secret"}
    assert "“Secret”" in copy["warnings"][0]

    if is_deleted:
        api.delete(f"{URL}/{first['id']}")
    else:
        send(api.put, f"{URL}/{first['id']}", "Secret.txt", b"Edited.")
    worker.drain()

    [copy] = api.get(URL, {"file_name": "b.txt"}).json()["results"]
    assert (copy["duplicate_of"], copy["warnings"]) == (None, [])
    assert "Secret" not in str(Document.objects.get(pk=copy["id"]).warnings)


def test_the_list_is_paged_filtered_and_private(api, user, other_user):
    for number in range(3):
        pending_document(user, f"Note {number}", f"Text {number}.")
    pending_document(other_user, "Bob's", "Text.")
    page = api.get(URL, {"limit": 2}).json()
    titles = [it["title"] for it in page["results"] + api.get(page["next"]).json()["results"]]
    assert titles == ["Note 2", "Note 1", "Note 0"]
    assert api.get(URL, {"status": "ready"}).json()["results"] == []


@pytest.mark.parametrize(
    "route", ["get ", "put ", "delete ", "get /text", "get /download", "post /retry"]
)
def test_another_users_document_is_the_same_as_an_unknown_one(other_api, user, route):
    method, suffix = route.split(" ")
    ids = (pending_document(user, "Lease", "Rent is due.").pk, uuid.uuid4())
    foreign, unknown = (getattr(other_api, method)(f"{URL}/{each}{suffix}") for each in ids)
    assert (foreign.status_code, foreign.json()) == (404, unknown.json())


def test_a_download_cannot_run_in_a_browser(api):
    document = send(api.post, URL, "..\\Łódź;.html", b"<script>alert(1)</script>").json()
    headers = api.get(f"{URL}/{document['id']}/download").headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Disposition"] == (
        "attachment; filename*=utf-8''%C5%81%C3%B3d%C5%BA%3B.html"
    )


@pytest.mark.parametrize(
    ("body", "encoding", "field"),
    [
        ({"title": "Lease"}, "json", "text"),
        ({"title": "Lease", "text": " \n\0"}, "json", "text"),
        ({"title": "Lease", "text": 5}, "json", "text"),
        ({"title": "x" * 301, "text": "Rent."}, "json", "title"),
        ({"text": "Rent."}, "json", "title"),
        (["Rent."], "json", None),
        ({"title": "Lease"}, "multipart", "file"),
        ({"file": "lease.txt"}, "multipart", "file"),
        ({"file": [SimpleUploadedFile(name, b"x") for name in "ab"]}, "multipart", "file"),
    ],
)
def test_a_bad_upload_names_its_field(api, body, encoding, field):
    response = api.post(URL, body, format=encoding)
    assert (response.status_code, response.json()["error"].get("field")) == (400, field)


@pytest.mark.parametrize("content_type", ["application/json", "multipart/form-data; boundary=x"])
def test_an_oversized_body_is_refused_unread(api, content_type):
    # The test client fails any read past the two bytes that are really there.
    response = api.generic("POST", URL, "{}", content_type, CONTENT_LENGTH=str(2**30))
    assert response.status_code == 413
    assert "50 MB" in response.json()["error"]["message"]


def test_the_size_limit_is_exact(api, settings):
    settings.MAX_FILE_MB = 3
    for extra, status in ((0, 201), (1, 413)):
        content = "x" * (3 * 2**20 + extra)
        assert send(api.post, URL, "a.txt", content.encode()).status_code == status
        assert api.post(URL, {"title": "b", "text": content}).status_code == status

import io

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command

from apps.accounts.models import User
from apps.console.roles import CURATOR
from apps.vault.models import Chunk, Document, Library
from tests.accounts.factories import UserFactory
from tests.conftest import client_for
from tests.vault.factories import document_in, indexed_document, library_of

RETURNS = "You can return a kettle within 30 days of delivery for a full refund."
QUERY = {"query": "How many days do I have to return a kettle?"}


@pytest.fixture
def curator(fixed_rows):
    account = UserFactory(is_staff=True)
    account.groups.add(Group.objects.get(name=CURATOR))
    return client_for(account)


def names(client, **headers):
    return [each["name"] for each in client.get("/api/v1/libraries", **headers).json()["results"]]


def found(client, **fields):
    results = client.post("/api/v1/search", {**QUERY, "within": "all", **fields}).json()["results"]
    return {(each["title"], each["library"]) for each in results}


def ingest(*arguments):
    output = io.StringIO()
    call_command("ingest", *arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def test_staff_make_fill_replace_and_delete_a_library(curator, api, worker):
    made = curator.post("/api/v1/libraries", {"name": " Help  centre ", "everyone": True})
    assert (made.status_code, made.json()["name"]) == (201, "Help centre")
    url = f"/api/v1/libraries/{made.json()['id']}"
    added = curator.post(f"{url}/documents", {"title": "Returns", "text": RETURNS}).json()
    document = f"/api/v1/documents/{added['id']}"
    worker.drain()
    assert api.get(f"{document}/text").json() == {"text": RETURNS}

    assert curator.put(document, {"text": "No returns."}).status_code == 200
    worker.drain()
    assert b"".join(api.get(f"{document}/download").streaming_content) == b"No returns."
    assert [each["status"] for each in api.get(f"{url}/documents").json()["results"]] == ["ready"]

    assert curator.delete(url).status_code == 204
    assert api.get(document).status_code == 404
    assert not Chunk.objects.exists()
    assert not User.objects.filter(is_active=False).exists()


def test_a_reader_can_change_nothing_and_is_not_told_of_other_readers(api):
    library = library_of(Returns=RETURNS)
    url, text = f"/api/v1/libraries/{library.pk}", {"title": "Mine", "text": "Mine."}
    document = f"/api/v1/documents/{document_in(library, 'Returns').pk}"
    refused = [
        api.post("/api/v1/libraries", {"name": "Mine"}),
        api.patch(url, {"name": "Mine"}),
        api.delete(url),
        api.post(f"{url}/documents", text),
        api.put(document, text),
        api.post(f"{document}/retry"),
        api.delete(document),
    ]
    assert {each.status_code for each in refused} == {403}
    assert set(api.get(url).json()) == {"id", "name", "created_at"}
    assert api.get("/api/v1/documents").json()["results"] == []


def test_a_library_is_read_by_its_groups_and_services_alone(user, api, other_api):
    staff, shop = Group.objects.create(name="Staff"), UserFactory()
    user.groups.add(staff)
    handbook = library_of("Handbook", everyone=False, groups=[staff], Returns=RETURNS)
    library_of("Shop", everyone=False, services=[shop])
    customer = {"HTTP_X_ON_BEHALF_OF": "7"}

    assert (names(api), names(other_api)) == (["Handbook"], [])
    assert names(client_for(shop, is_service=True), **customer) == ["Shop"]
    assert names(client_for(UserFactory(), is_service=True), **customer) == []
    document = document_in(handbook, "Returns")
    for route in (f"libraries/{handbook.pk}/documents", f"documents/{document.pk}/text"):
        assert api.get(f"/api/v1/{route}").status_code == 200
        assert other_api.get(f"/api/v1/{route}").status_code == 404
    assert found(other_api) == set()
    chosen = {**QUERY, "document_ids": [document.pk]}
    assert other_api.post("/api/v1/research", chosen).status_code == 404


def test_keeping_libraries_opens_no_users_document(curator, user):
    document = f"/api/v1/documents/{indexed_document(user, 'Mine', RETURNS).pk}"
    assert curator.get(f"{document}/text").status_code == 404
    assert curator.delete(document).status_code == 404


def test_staff_change_the_readers_and_leave_alone_what_they_do_not_name(curator, user, api):
    user.groups.add(Group.objects.create(name="Sales"))
    url = f"/api/v1/libraries/{library_of().pk}"
    assert curator.patch(url, {"everyone": False, "groups": ["Sales"]}).status_code == 200
    assert curator.patch(url, {"name": "Prices"}).json()["groups"] == ["Sales"]
    assert names(api) == ["Prices"]
    curator.patch(url, {"groups": []})
    assert names(api) == []


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"name": "HELP CENTRE"}, 409, "name"),
        ({"name": "x" * 101}, 400, "name"),
        ({"name": "\x00"}, 400, "name"),
        ({"name": "New", "groups": ["No\x00body"]}, 400, "groups"),
        ({"name": "New", "services": ["bob"]}, 400, "services"),
    ],
)
def test_a_refusal_names_its_field_and_makes_nothing(curator, other_user, body, status, field):
    library_of()
    response = curator.post("/api/v1/libraries", body)
    assert (response.status_code, response.json()["error"]["field"]) == (status, field)
    assert Library.objects.count() == User.objects.filter(is_active=False).count() == 1


def test_search_and_research_cover_vault_and_libraries_together_or_apart(user, api):
    library_of(Returns=RETURNS)
    indexed_document(user, "Receipt", "The kettle was delivered on 3 May. Return it to Leeds.")
    own, shared = ("Receipt", ""), ("Returns", "Help centre")
    assert found(api) == {own, shared}
    assert (found(api, within="vault"), found(api, within="libraries")) == ({own}, {shared})
    assert len(api.post("/api/v1/search", QUERY).json()["results"]) == 1
    research = api.post("/api/v1/research", QUERY).json()
    assert "30 days" in research["summary"]
    assert research["sources"][0]["library"] == "Help centre"


def test_ingest_makes_a_library_for_everyone_and_keeps_it_in_sync(tmp_path, api):
    (tmp_path / "returns.md").write_text(RETURNS)
    (tmp_path / "old.md").write_text("Old.")
    ingest(tmp_path, "--library", "Help", "--dry-run")
    assert names(api) == []
    assert "2 added" in ingest(tmp_path, "--library", "Help")
    assert ("returns", "Help") in found(api)

    Library.objects.update(is_for_everyone=False)
    (tmp_path / "old.md").unlink()
    assert "1 deleted" in ingest(tmp_path, "--library", "help", "--sync")
    assert (Library.objects.count(), Document.objects.count(), names(api)) == (1, 1, [])


@pytest.mark.parametrize("owner", [[], ["--user", "a", "--library", "b"], ["--library", " "]])
def test_ingest_needs_one_owner(tmp_path, db, owner):
    (tmp_path / "returns.md").write_text(RETURNS)
    with pytest.raises(CommandError, match="library"):
        ingest(tmp_path, *owner)

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.accounts.factories import UserFactory
from tests.answercache.faq.factories import answer_to, live_contents, saved_entry
from tests.conftest import client_for

URL = "/api/v1/admin/seed-cache"
EXPORT = "/api/v1/admin/export-faq"
HOURS = {"question": "When are you open?", "answer": "Nine to five."}


@pytest.fixture
def staff_api(curator):
    return client_for(curator)


def test_a_curator_seeds_entries_or_a_file(staff_api, user):
    file = SimpleUploadedFile("faq.csv", b"question,answer\nWhere are you?,In Leeds.")

    first = staff_api.post(URL, {"entries": [HOURS]}).json()
    second = staff_api.post(URL, {"file": file, "replace": True}, format="multipart").json()

    assert (first["created"], second["created"], second["retired"]) == (1, 1, 1)
    assert answer_to(user, "Where are you?") == "In Leeds."


def test_with_no_entries_it_is_the_builtin_faq(staff_api):
    assert staff_api.post(URL, {"dry_run": True}).json()["created"] == 25
    assert live_contents() == {}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"entries": [HOURS, {"question": "Why?"}]}, "Row 2"),
        ({"entries": []}, "no entries"),
        ({"entires": [HOURS], "replace": True}, "no such field"),
        ([HOURS], "Expected a dictionary"),
    ],
)
def test_a_bad_request_writes_nothing(staff_api, body, message):
    response = staff_api.post(URL, body)

    assert response.status_code == 400
    assert message in response.json()["error"]["message"]
    assert live_contents() == {}


def test_others_may_not_seed(api, curator):
    on_behalf = client_for(curator, is_service=True)
    on_behalf.defaults["HTTP_X_ON_BEHALF_OF"] = "someone"

    for client in (api, on_behalf, client_for(UserFactory(is_staff=True))):
        assert client.post(URL, {"entries": [HOURS]}).status_code == 403


@pytest.mark.parametrize("query", ["", "?format=csv", "?format=xlsx"])
def test_an_export_seeds_back_unchanged(staff_api, query):
    saved_entry(**HOURS, key="hours")

    file = SimpleUploadedFile("faq", staff_api.get(EXPORT + query).content)

    assert staff_api.post(URL, {"file": file}, format="multipart").json()["unchanged"] == 1


def test_an_unknown_format_is_refused(staff_api):
    assert "csv, json, xlsx" in staff_api.get(f"{EXPORT}?format=pdf").json()["error"]["message"]


def test_only_staff_who_may_view_the_faq_export_it(api):
    saved_entry(**HOURS, key="hours")
    viewer, outsider = UserFactory(is_staff=True), UserFactory()
    for user in (viewer, outsider):
        user.user_permissions.add(Permission.objects.get(codename="view_faqentry"))

    assert client_for(viewer).get(EXPORT).json()[0]["key"] == "hours"
    for client in (api, client_for(outsider), client_for(UserFactory(is_staff=True))):
        assert client.get(EXPORT).status_code == 403

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.accounts.factories import UserFactory
from tests.answercache.faq.factories import answer_to, live_contents
from tests.conftest import client_for

URL = "/api/v1/admin/seed-cache"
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

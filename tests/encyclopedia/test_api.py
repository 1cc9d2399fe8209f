import pytest

from apps.encyclopedia import selectors
from tests.encyclopedia.factories import ANSWER, canonical, drafted

ROUTE = "/api/v1/encyclopedia"


def questions(response):
    return [entry["question"] for entry in response.json()["results"]]


def test_readers_see_what_is_served_to_them(api, user, other_user):
    canonical("What is a bond?", domain="finance")
    canonical("What is unpublished?", publish=False)
    drafted(user, "What is mine?")
    drafted(other_user, "What is theirs?")

    assert questions(api.get(ROUTE)) == ["What is mine?", "What is a bond?"]
    for wanted in ({"domain": "Finance"}, {"status": "canonical"}, {"search": "BOND\x00"}):
        assert questions(api.get(ROUTE, wanted)) == ["What is a bond?"]
    assert api.get(ROUTE, {"status": "retired"}).json()["error"]["field"] == "status"


def test_an_entry_shows_its_score_and_its_parts(api, user):
    entry = api.get(f"{ROUTE}/{drafted(user, score=0.96, domain='Help')}").json()

    assert (entry["integrity"], entry["integrity_parts"]) == (0.96, {"support": 0.96})
    assert entry["slug"] == "help.how-can-i-export-my-notes"


def test_history_leaves_out_what_was_never_served(api):
    entry = canonical(answer="A rough note.", publish=False)
    canonical(entry_id=entry.pk)

    history = api.get(f"{ROUTE}/{entry.pk}/history").json()["results"]

    assert [(version["number"], version["answer"]) for version in history] == [(2, ANSWER)]


@pytest.mark.parametrize(("method", "tail"), [("get", ""), ("get", "/history"), ("post", "/share")])
def test_another_users_draft_is_not_found(other_api, user, method, tail):
    assert getattr(other_api, method)(f"{ROUTE}/{drafted(user)}{tail}").status_code == 404


def test_the_asker_offers_a_draft_unless_it_is_private(api, user):
    general, private = drafted(user), drafted(user, "What is my plan?", is_private=True)

    assert api.post(f"{ROUTE}/{general}/share").json()["is_offered"]
    assert api.post(f"{ROUTE}/{private}/share").json()["error"]["code"] == "private_draft"
    assert [entry.pk for entry in selectors.review_queue()] == [general]

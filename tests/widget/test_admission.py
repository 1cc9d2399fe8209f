import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from apps.accounts.keys import create_key
from apps.accounts.models import User, Visit
from apps.chat.models import Conversation
from apps.widget import sites, tasks
from tests.accounts.factories import ORIGIN, SiteFactory
from tests.answercache.faq.factories import saved_entry
from tests.vault.factories import document_in, indexed_document, library_of
from tests.widget.support import RETURNS, UNKNOWN, Guest, refusal

OPEN, HOURS = "When are you open?", "From nine to five."
ALLOW_ORIGIN = "Access-Control-Allow-Origin"


def visitors():
    return User.objects.filter(is_visitor=True).count()


def preflight(guest):
    return guest.send("options", "ask", **{"Access-Control-Request-Method": "POST"})


def test_a_visitor_is_made_by_their_first_question_and_by_nothing_else(guest):
    saved_entry(OPEN, HOURS)
    assert guest.send("get", "").json()["name"] == "Kettle shop"
    for fields in ({"question": " "}, {"question": "x" * 2001}, {"mode": "council"}):
        response = guest.send("post", "ask", {"question": OPEN, **fields})
        assert (response.status_code, response.json()["error"]["field"]) == (400, *fields)
    assert guest.send("get", f"conversations/{uuid4()}").status_code == 401
    assert visitors() == 0

    first = guest.answer(OPEN)
    guest.answer(UNKNOWN, conversation_id=first["conversation_id"])

    turns = guest.send("get", f"conversations/{first['conversation_id']}").json()["turns"]
    assert (first["answer"], len(turns), visitors()) == (HOURS, 2, 1)
    assert not guest.client.cookies
    assert guest.token not in str(Visit.objects.values())


@pytest.mark.parametrize("origin", ["", "null", "http://shop.example", f"{ORIGIN}.evil.example"])
def test_another_origin_is_refused_by_the_server_and_by_cors(site, guest, origin):
    guest.answer(UNKNOWN)
    strangers = [Guest(site, origin=origin), Guest(site, origin=origin, token=guest.token)]

    for stranger in strangers:
        for response in (stranger.send("get", ""), stranger.ask(UNKNOWN)):
            assert refusal(response) == (403, "origin_not_listed")
            assert ALLOW_ORIGIN not in response
        assert ALLOW_ORIGIN not in preflight(stranger)
    assert (visitors(), Conversation.objects.count()) == (1, 1)
    assert preflight(guest)[ALLOW_ORIGIN] == guest.ask(" ")[ALLOW_ORIGIN] == ORIGIN


def test_a_page_on_the_servers_own_origin_is_known_by_its_referrer(site):
    assert Guest(site, origin="").send("get", "", Referer=f"{ORIGIN}/").status_code == 200


def test_a_visitors_token_opens_no_route_of_the_api(site, guest, client):
    guest.answer(UNKNOWN)
    program = Guest(site, token=guest.token, origin="")
    paths = client.get("/api/schema", {"format": "json"}).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) > 30

    for method, path in [*routes, ("post", "/mcp")]:
        response = program.send(method, re.sub(r"{\w+}", str(uuid4()), path), {})
        assert response.status_code == 401, (method, path)
    assert ALLOW_ORIGIN not in guest.send("options", "/api/v1/ask")


def test_a_visitor_reaches_nothing_of_another_site_visitor_or_user(site, guest, user):
    ours = document_in(library_of("Help", everyone=False, sites=[site], Returns=RETURNS), "Returns")
    hidden = [
        document_in(library_of("Handbook", Pay="Pay day is the 25th."), "Pay"),
        indexed_document(user, "Diary", "Dear diary."),
    ]
    guest.answer(UNKNOWN)
    theirs = Guest(site).answer(UNKNOWN)

    assert guest.send("get", f"documents/{ours.pk}/text").json() == {"text": RETURNS}
    refused = [
        *(guest.send("get", f"documents/{each.pk}/text") for each in hidden),
        guest.send("get", f"conversations/{theirs['conversation_id']}"),
        guest.send("post", f"answers/{theirs['id']}/feedback", {"verdict": "wrong"}),
        guest.ask(UNKNOWN, conversation_id=theirs["conversation_id"]),
    ]
    assert {each.status_code for each in refused} == {404}
    assert Guest(SiteFactory(), token=guest.token).ask(UNKNOWN).status_code == 401


def test_a_session_cookie_does_not_sign_anyone_in(guest, user):
    guest.client.force_login(user)
    guest.answer(UNKNOWN)

    assert Conversation.objects.get().user.is_visitor


def test_a_users_token_reads_the_sites_libraries_under_their_own_name(site, user, settings):
    site.visitor_limit, site.address_limit, site.daily_limit = 1, 1, 0
    site.save()
    ours = document_in(library_of("Help", everyone=False, sites=[site], Returns=RETURNS), "Returns")
    member = Guest(site, token=create_key(user=user))

    member.answer(UNKNOWN)
    member.answer(UNKNOWN)

    assert member.send("get", f"documents/{ours.pk}/text").status_code == 200
    assert (visitors(), user.conversations.count()) == (0, 2)
    assert Guest(site, token="dat_unknown").ask(UNKNOWN).status_code == 401


def test_switching_a_site_off_ends_its_tokens_for_good(site, guest):
    guest.answer(UNKNOWN)
    site.is_active = False
    sites.save_site(site=site)
    assert refusal(Guest(site).ask(UNKNOWN)) == (403, "site_off")

    site.is_active = True
    sites.save_site(site=site)
    assert refusal(guest.ask(UNKNOWN)) == (401, "invalid_token")


def test_deleting_a_site_erases_its_visitors_and_nobody_else(site, guest, user, worker):
    neighbour = Guest(SiteFactory())
    for each in (guest, neighbour, Guest(site, token=create_key(user=user))):
        each.answer(UNKNOWN)

    sites.delete_site(site=site)
    assert guest.ask(UNKNOWN).status_code == 404
    worker.drain()

    assert (visitors(), Conversation.objects.count(), user.conversations.count()) == (1, 2, 1)
    neighbour.answer(UNKNOWN)


def test_a_visitor_is_erased_the_set_time_after_their_last_question(site, guest):
    regular = Guest(site)
    guest.answer(UNKNOWN), regular.answer(UNKNOWN)
    Visit.objects.update(last_asked_at=timezone.now() - timedelta(days=29))
    regular.answer(OPEN)
    tasks.erase_visitors()
    assert visitors() == 2

    site.keep_days = 28
    site.save()
    assert guest.ask(UNKNOWN).status_code == 401
    tasks.erase_visitors()

    assert (visitors(), Conversation.objects.count()) == (1, 2)
    regular.answer(OPEN)

"""A question that the FAQ nearly answers is offered entries, and a choice teaches it."""

import io
from uuid import uuid4

import pytest
from django.core.management import call_command

from apps.answercache.faq import services, suggestions
from apps.answercache.models import Audit, Flag
from apps.chat.models import Turn
from apps.language.normalize import question_hash
from tests.accounts.factories import UserFactory
from tests.answercache.faq.factories import stamp
from tests.answercache.faq.shop import ANSWERS, CANADA, PAYMENT, REFUND, VAGUE, open_shop
from tests.chat.support import GENERAL, ask, complain, tier
from tests.conftest import client_for
from tests.gateway.support import say


@pytest.fixture(autouse=True)
def shop(db):
    return open_shop()


def look_up(api, question):
    return api.post("/api/v1/cache/lookup", {"question": question}).json()


def chosen_by(users, entry, question=VAGUE):
    for user in UserFactory.create_batch(users):
        ask(client_for(user), question, suggestion_id=str(entry.pk))


def test_a_miss_has_suggestions_and_a_hit_or_a_stranger_has_none(api, shop):
    first = {"id": str(shop[REFUND].pk), "question": REFUND}
    answer = ask(api, VAGUE)

    assert answer["suggestions"][0] == look_up(api, VAGUE)["suggestions"][0] == first
    assert api.get(f"/api/v1/answers/{answer['id']}").json()["suggestions"][0] == first
    for question in (REFUND, GENERAL):
        assert ask(api, question)["suggestions"] == look_up(api, question)["suggestions"] == []


def test_an_entry_is_found_by_its_answer(api):
    assert look_up(api, "Is PayPal OK?")["suggestions"][0]["question"] == PAYMENT


def test_a_choice_is_served_and_holds_for_that_user_alone(
    api, other_api, shop, assistant, settings
):
    settings.FAST_MODEL = "none"
    missed = ask(api, VAGUE)
    where = {"conversation_id": missed["conversation_id"]}

    chosen = ask(api, VAGUE, suggestion_id=missed["suggestions"][0]["id"], **where)

    assert (chosen["answer"], chosen["suggestions"]) == (ANSWERS[REFUND], [])
    assert chosen["metadata"]["entries"] == [missed["suggestions"][0]]
    assert ask(api, VAGUE)["answer"] == ANSWERS[REFUND]
    for _ in range(4):
        ask(api, VAGUE, suggestion_id=str(shop[REFUND].pk))
    assert look_up(other_api, VAGUE)["hit"] is None


def test_three_users_teach_it_for_all_until_staff_say_no(api, shop):
    chosen_by(3, shop[REFUND])

    assert look_up(api, VAGUE)["hit"]["answer"] == ANSWERS[REFUND]
    assert [each.text for each in suggestions.pending()] == [VAGUE]
    suggestions.dismiss(entry_id=shop[REFUND].pk, question_hash=question_hash(VAGUE))
    assert look_up(api, VAGUE)["hit"] is None


def test_an_entry_that_was_not_suggested_is_served_but_teaches_nothing(api, shop):
    chosen_by(3, shop[CANADA], GENERAL)

    assert ask(api, GENERAL, suggestion_id=str(shop[CANADA].pk))["answer"] == ANSWERS[CANADA]
    assert look_up(api, GENERAL)["hit"] is None


def test_an_entry_that_is_not_served_to_the_user_is_neither_suggested_nor_chosen(api, shop):
    complain(api, ask(api, REFUND))
    services.retire_entries(entry_ids=[shop[CANADA].pk], stamp=stamp())
    turns = Turn.objects.count()

    for entry_id in (shop[REFUND].pk, shop[CANADA].pk, uuid4()):
        response = api.post("/api/v1/ask", {"question": VAGUE, "suggestion_id": str(entry_id)})
        assert (response.status_code, response.json()["error"]["field"]) == (404, "suggestion_id")
    assert Turn.objects.count() == turns
    assert REFUND not in str(look_up(api, VAGUE))


def test_with_no_model_the_gateway_lists_them_and_takes_a_number(api):
    listed = say(api, VAGUE)

    assert f"1. {REFUND}" in listed
    assert say(api, VAGUE, listed, "1") == ANSWERS[REFUND]
    assert tier(ask(api, VAGUE)) == "exact"


def test_with_a_model_the_gateway_adds_nothing(api, assistant, settings):
    settings.FAST_MODEL = "none"

    assert say(api, VAGUE) == "General answer number 1."


@pytest.mark.parametrize("is_a_terminal", [True, False])
def test_the_command_lists_them_and_tells_the_operator_of_models(monkeypatch, is_a_terminal):
    typed, out, errors = io.StringIO("1\n"), io.StringIO(), io.StringIO()
    typed.isatty = lambda: is_a_terminal
    monkeypatch.setattr("sys.stdin", typed)

    call_command("ask", VAGUE, "--user", "alice", stdout=out, stderr=errors)

    assert f"1. {REFUND}" in out.getvalue()
    assert (ANSWERS[REFUND] in out.getvalue()) is is_a_terminal
    assert "ANTHROPIC_API_KEY" in errors.getvalue()


def test_a_choice_is_not_counted_for_or_against_the_matcher(api, shop, model, settings):
    settings.AUDIT_SHARE = 1

    complain(api, ask(api, GENERAL, suggestion_id=str(shop[CANADA].pk)))

    assert not Audit.objects.exists()


def test_wrong_on_two_answers_in_one_reaches_both_entries(api, shop):
    complain(api, ask(api, f"{CANADA} {REFUND}"))

    assert {flag.entry_id for flag in Flag.objects.all()} == {shop[CANADA].pk, shop[REFUND].pk}

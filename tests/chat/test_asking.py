import uuid

import pytest

from tests.chat.support import DEPOSIT, GENERAL, ask, calls, reply, tier
from tests.support.model_server import Say


def test_a_repeat_is_served_with_no_model_call(api, assistant):
    first = ask(api, GENERAL)
    again = ask(api, "  why is the SKY blue")

    assert (tier(first), first["metadata"]["knowledge_source"]) == ("computed", "reasoning")
    assert (tier(again), again["metadata"]["knowledge_source"]) == ("exact", "cache")
    assert again["answer"] == first["answer"]
    assert (calls(first), calls(again), len(assistant.requests)) == (1, 0, 1)


def test_another_user_gets_an_answer_of_their_own(api, other_api, assistant):
    assert ask(api, GENERAL)["answer"] != ask(other_api, GENERAL)["answer"]


def test_quick_uses_the_fast_model_and_its_answer_does_not_serve_a_deeper_mode(api, assistant):
    ask(api, GENERAL, mode="quick")
    thoughtful = ask(api, GENERAL)

    assert [asked.model for asked in assistant.requests] == ["fast", "main"]
    assert ask(api, GENERAL, mode="quick")["answer"] == thoughtful["answer"]


def test_refresh_replaces_the_entry_and_off_leaves_it(api, assistant):
    first = ask(api, GENERAL)
    refreshed = ask(api, GENERAL, cache="refresh")
    uncached = ask(api, GENERAL, cache="off")

    assert len({answer["answer"] for answer in (first, refreshed, uncached)}) == 3
    assert ask(api, GENERAL)["answer"] == refreshed["answer"]


def test_the_domain_and_the_model_are_part_of_the_key(api, assistant, settings):
    ask(api, GENERAL, domain="physics")

    assert tier(ask(api, GENERAL, domain="Physics")) == "exact"
    assert tier(ask(api, GENERAL, domain="poetry")) == "computed"
    settings.MODEL = "compatible:newer"
    assert tier(ask(api, GENERAL, domain="physics")) == "computed"


def test_with_no_model_the_notice_names_no_setting_and_is_not_cached(api):
    answers = [ask(api, GENERAL) for _ in range(2)]

    assert answers[0]["answer"] == "I don't have an answer to that."
    assert answers[0]["metadata"]["unanswered"]
    assert [tier(answer) for answer in answers] == ["computed", "computed"]


def test_a_time_relative_question_is_not_stored(api, assistant):
    ask(api, "What is the weather today?")

    assert tier(ask(api, "What is the weather today?")) == "computed"


@pytest.mark.parametrize("stop", ["cut_off", "refused"])
def test_an_incomplete_reply_says_so_and_is_not_stored(api, assistant, stop):
    assistant.say(Say("The sky is", stop=stop))
    first = ask(api, GENERAL)

    assert first["metadata"]["stop"] == stop
    assert first["answer"].startswith("The sky is\n\n")
    assert tier(ask(api, GENERAL)) == "computed"


@pytest.mark.parametrize(
    "failure", [Say(status=500), Say(status=429), Say("a b c", drop_after=1), Say(" ")]
)
def test_a_model_failure_is_a_clear_error_that_keeps_the_question(api, assistant, failure):
    assistant.say(failure)
    response = api.post("/api/v1/ask", {"question": GENERAL})

    error = response.json()["error"]
    assert response.status_code in (502, 503)
    assert "main" in error["message"]
    (turn,) = api.get(f"/api/v1/conversations/{error['conversation_id']}").json()["turns"]
    assert (turn["question"], turn["status"]) == (GENERAL, "failed")
    assert tier(ask(api, GENERAL)) == "computed"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "question"),
        ({"question": " \u200b "}, "question"),
        ({"question": "\x00"}, "question"),
        ({"question": 7}, "question"),
        ({"question": ["a"]}, "question"),
        ({"question": "x" * 32_001}, "question"),
        ({"question": "a", "mode": "deep"}, "mode"),
        ({"question": "a", "mode": {}}, "mode"),
        ({"question": "a", "cache": "maybe"}, "cache"),
        ({"question": "a", "conversation_id": "1"}, "conversation_id"),
        ({"question": "a", "document_ids": ["1"]}, "document_ids"),
        ({"question": "a", "document_ids": "all"}, "document_ids"),
        ({"question": "a", "domain": "x" * 101}, "domain"),
        ([], None),
    ],
)
def test_bad_input_names_its_field(api, body, field):
    response = api.post("/api/v1/ask", body)

    assert response.status_code == 400
    assert response.json()["error"].get("field") == field


def test_unstorable_characters_are_cleaned(api, assistant):
    body = b'{"question": "Why is\\u0000 the sky\\ud800 blue?"}'
    response = api.post("/api/v1/ask", body, content_type="application/json")

    assert response.status_code == 200
    assert assistant.requests[0].last == GENERAL


def test_another_users_objects_look_unknown(api, other_api, lease):
    answer = ask(api, DEPOSIT)
    conversation, offer = answer["conversation_id"], answer["offer"]["id"]

    for document in (str(lease.id), str(uuid.uuid4())):
        body = {"question": DEPOSIT, "document_ids": [document]}
        assert other_api.post("/api/v1/ask", body).status_code == 404
    attempts = [
        other_api.post("/api/v1/ask", {"question": "yes", "conversation_id": conversation}),
        other_api.post(f"/api/v1/offers/{offer}/accept"),
        other_api.post(f"/api/v1/offers/{offer}/decline"),
        other_api.post(f"/api/v1/answers/{answer['id']}/feedback", {"verdict": "wrong"}),
        other_api.get(f"/api/v1/answers/{answer['id']}"),
        other_api.get(f"/api/v1/answers/{answer['id']}/trace"),
        other_api.get(f"/api/v1/conversations/{conversation}"),
        other_api.delete(f"/api/v1/conversations/{conversation}"),
    ]
    assert {response.status_code for response in attempts} == {404}
    assert other_api.get("/api/v1/conversations").json()["results"] == []


def test_a_conversation_can_be_listed_renamed_and_deleted(api, assistant):
    first = ask(api, GENERAL)
    reply(api, first, "How do volcanoes form?")
    url = f"/api/v1/conversations/{first['conversation_id']}"

    assert [turn["question"] for turn in api.get(url).json()["turns"]] == [
        GENERAL,
        "How do volcanoes form?",
    ]
    api.patch(url, {"title": "Nature"})
    assert [row["title"] for row in api.get("/api/v1/conversations").json()["results"]] == [
        "Nature"
    ]
    assert api.delete(url).status_code == 204
    assert not any(row["question"] for row in api.get("/api/v1/me/export").json()["lookups"])


def test_the_trace_shows_the_tiers_the_rule_and_the_spending(api, assistant, lease):
    trace = api.get(f"/api/v1/answers/{ask(api, DEPOSIT)['id']}/trace").json()

    steps = trace["steps"]
    tried = {step["tier"] for step in steps if step["step"] == "lookup"}
    assert tried == {"exact", "canonical", "similar", "draft"}
    assert [step["action"] for step in steps if step["step"] == "escalation"] == ["offer"]
    assert trace["usage"]["model_calls"] == 1
    assert "Mill Lane" not in str(trace)


def test_an_exact_hit_is_cheap(api, assistant, django_assert_max_num_queries):
    ask(api, GENERAL)

    with django_assert_max_num_queries(6):
        assert tier(ask(api, GENERAL)) == "exact"

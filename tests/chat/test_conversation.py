import pytest

from apps.answercache.models import AnswerCache
from tests.chat.support import DEPOSIT, GENERAL, FaithfulModel, accept, ask, reply, tier


def test_a_follow_up_is_never_answered_from_another_conversation(api, assistant):
    river = reply(api, ask(api, "Tell me about the Danube."), "How long is it?")
    film = reply(api, ask(api, "Tell me about Casablanca, the film."), "How long is it?")

    assert river["answer"] != film["answer"]
    assert "Casablanca" in assistant.requests[-1].text
    assert "Danube" not in assistant.requests[-1].text
    assert tier(ask(api, "How long is it?")) == "computed"


def test_a_rewritten_follow_up_finds_the_documents(api, assistant, lease):
    faithful = FaithfulModel()
    assistant.handler = lambda asked: (
        {"question": DEPOSIT} if asked.json_schema else faithful(asked)
    )
    follow_up = reply(api, ask(api, "What does escrow mean?"), "And how much is it for me?")

    assert "800" in accept(api, follow_up)["answer"]
    assert tier(ask(api, DEPOSIT)) == "computed"


def test_a_standalone_question_hits_in_mid_conversation(api, assistant):
    ask(api, GENERAL)

    assert tier(reply(api, ask(api, "How do volcanoes form?"), GENERAL)) == "exact"


def test_long_history_is_cut_to_its_budget_from_the_oldest_end(api, assistant, settings):
    settings.HISTORY_TOKENS = 150
    answer = ask(api, "Define entropy. " + "Be thorough. " * 20)
    for subject in ("enthalpy", "viscosity", "inertia"):
        answer = reply(api, answer, f"Define {subject}. " + "Be thorough. " * 20)

    assert "viscosity" in assistant.requests[-1].text
    assert "entropy" not in assistant.requests[-1].text


def test_saying_it_is_wrong_withdraws_the_answer_and_tries_again(api, assistant):
    first = ask(api, GENERAL)
    second = reply(api, first, "That's not right")

    assert second["answer"] != first["answer"]
    assert api.get(f"/api/v1/answers/{first['id']}").json()["verdict"] == "wrong"
    assert tier(ask(api, GENERAL)) == "computed"


def test_wrong_feedback_withdraws_the_answer(api, assistant):
    response = api.post(f"/api/v1/answers/{ask(api, GENERAL)['id']}/feedback", {"verdict": "wrong"})

    assert response.status_code == 200
    assert tier(ask(api, GENERAL)) == "computed"


def test_acceptance_is_inferred_until_feedback_decides(api, assistant):
    def acceptance():
        return AnswerCache.objects.get(question_text=GENERAL).acceptance_rate

    first = ask(api, GENERAL)
    repeated = reply(api, first, GENERAL)
    assert acceptance() == 0

    reply(api, repeated, "How do volcanoes form?")
    assert acceptance() == 0.5

    api.post(f"/api/v1/answers/{first['id']}/feedback", {"verdict": "accepted"})
    assert acceptance() == 1


@pytest.mark.parametrize("question", ["capital of spain", "What other planets have rings?"])
def test_a_question_repeated_in_its_conversation_is_no_follow_up(api, assistant, question):
    assert tier(reply(api, ask(api, question), question)) == "exact"


def test_a_repeated_follow_up_is_still_one(api, assistant):
    ask(api, "How long is it?")
    first = reply(api, ask(api, "Tell me about the Danube."), "How long is it?")

    assert tier(reply(api, first, "How long is it?")) == "computed"


def test_conversations_are_listed_by_creation_or_by_their_latest_question(api):
    first, second = ask(api, GENERAL), ask(api, "Who wrote Tosca?")
    reply(api, first, "What is the capital of Peru?")
    ids = [first["conversation_id"], second["conversation_id"]]

    page = api.get("/api/v1/conversations", {"order": "active", "limit": 1}).json()
    by_activity = page["results"] + api.get(page["next"]).json()["results"]
    assert [each["id"] for each in by_activity] == ids
    assert [each["id"] for each in api.get("/api/v1/conversations").json()["results"]] == ids[::-1]
    assert api.get("/api/v1/conversations", {"order": "size"}).json()["error"]["field"] == "order"

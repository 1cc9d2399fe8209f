"""An answer written with a history holds only where that history does."""

import json

import pytest

from apps.answercache.models import AnswerCache
from apps.chat.conversations import services
from apps.chat.models import Conversation
from apps.encyclopedia.models import Entry
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL, ask, calls, chat, reply, tier
from tests.encyclopedia.factories import canonical
from tests.gateway.support import say

RENT = "How much is the monthly rent for the Berlin flat?"
TOLD = "The monthly rent for the Berlin flat is 800 euros."
VOLCANOES = "How do volcanoes form?"


@pytest.fixture
def no_fast_model(assistant, settings):
    settings.FAST_MODEL = "none"


def with_verdict(assistant, verdict):
    answers = assistant.handler

    def handler(asked):
        is_check = "conversation" in (asked.json_schema or {}).get("properties", {})
        return verdict if is_check else answers(asked)

    assistant.handler = handler


@pytest.mark.parametrize(
    ("first", "then", "question"),
    [
        ("My dog weighs 4 kg.", "My dog weighs 40 kg.", "How much should my dog eat per day?"),
        (
            "From now on answer only in French.",
            "From now on answer only in German.",
            "What is photosynthesis?",
        ),
    ],
)
def test_what_was_said_in_one_chat_does_not_answer_in_another(
    api, assistant, worker, first, then, question
):
    with_verdict(assistant, {"conversation": "unused"})
    chat(api, first, question)
    assert first in assistant.requests[-1].text
    worker.drain()

    assert tier(chat(api, then, question)) == "computed"
    assert tier(ask(api, question)) == "computed"


def test_a_repeat_hits_until_the_user_says_something_new(api, no_fast_model):
    first = chat(api, TOLD, RENT)
    assert reply(api, first, RENT)["answer"] == first["answer"]

    reply(api, first, "It went up to 950")
    assert tier(reply(api, first, RENT)) == "computed"


def test_a_bound_answer_does_not_outlast_a_change_of_subject(api, no_fast_model):
    visa = "Do US citizens need a visa?"
    answer = chat(api, "Tell me about Japan", visa, "Tell me about Vietnam", visa)

    assert tier(answer) == "computed"


def test_an_edited_history_gets_a_new_answer(api, no_fast_model):
    first = say(api, TOLD, "Noted.", RENT)

    assert say(api, TOLD, "Noted.", RENT) == first
    assert say(api, TOLD.replace("800", "950"), "Noted.", RENT) != first


def test_an_answer_from_before_the_fact_is_not_served_after_it(api, no_fast_model):
    before = ask(api, RENT)
    reply(api, before, TOLD)

    assert tier(reply(api, before, RENT)) == "computed"
    assert ask(api, RENT)["answer"] == before["answer"]


def test_a_bare_reply_to_the_assistants_question_is_a_fact_too(api, no_fast_model):
    alone = say(api, VOLCANOES)

    assert say(api, GENERAL, "Light scatters.", "geology", "A science.", VOLCANOES) == alone
    assert say(api, GENERAL, "For what age?", "toddlers", "Noted.", VOLCANOES) != alone


def test_history_that_we_never_gave_does_not_outlive_its_source(api, assistant, lease, worker):
    with_verdict(assistant, {"conversation": "unused"})
    cited = say(api, f"Check my documents: {DEPOSIT}")
    leaning = say(api, "What does my lease say?", f"Well. {cited}", VOLCANOES)
    worker.drain()
    api.delete(f"/api/v1/documents/{lease.pk}")

    assert say(api, VOLCANOES) != leaning


def test_an_answer_given_alone_is_served_after_other_questions(api, no_fast_model):
    alone = ask(api, VOLCANOES)
    later = chat(api, GENERAL, "Thanks! Who painted the Mona Lisa?", VOLCANOES)

    assert (later["answer"], calls(later)) == (alone["answer"], 0)


@pytest.mark.parametrize("question", ["Is it treatable?", "What are the main symptoms?"])
def test_a_follow_up_that_was_asked_alone_is_not_served_in_a_conversation(
    api, no_fast_model, question
):
    ask(api, question)

    assert tier(chat(api, "What is Lyme disease?", question)) == "computed"


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        ({"conversation": "unused"}, "exact"),
        ({"conversation": "used"}, "computed"),
        ("I cannot tell.", "computed"),
    ],
)
def test_only_the_fast_models_word_frees_an_answer(api, assistant, worker, verdict, expected):
    with_verdict(assistant, verdict)
    chat(api, GENERAL, VOLCANOES)
    worker.drain()

    assert tier(ask(api, VOLCANOES)) == expected


def test_with_no_fast_model_an_answer_stays_bound(api, no_fast_model, worker):
    chat(api, GENERAL, VOLCANOES)
    worker.drain()

    assert tier(ask(api, VOLCANOES)) == "computed"


@pytest.mark.parametrize("publish", [published, canonical])
@pytest.mark.parametrize("wording", ["Is there a free trial?", "How much does it cost?"])
def test_a_staff_wording_is_served_in_mid_conversation(api, assistant, publish, wording):
    publish(wording, "Staff's words.")
    answer = chat(api, "I run a bakery.", "What's included in Pro?", wording)

    assert (answer["answer"], calls(answer)) == ("Staff's words.", 0)


def test_a_follow_up_that_the_rewrite_leaves_unchanged_reaches_the_faq(api, assistant):
    published("Is there a free trial?", "Staff's words.", phrasings=["Is there any free trial?"])
    first, asked = ask(api, "What's included in Pro?"), "Is there a free trial available?"
    assistant.handler = lambda _: {"verdict": "applies"}
    assistant.say({"question": asked})

    assert reply(api, first, asked)["answer"] == "Staff's words."


@pytest.mark.parametrize("mode", ["thoughtful", "contemplate"])
def test_deleting_a_conversation_erases_what_was_made_in_it(api, assistant, settings, mode):
    settings.DRAFT_WRITE_GATE = 0
    assistant.handler = lambda asked: "It is 800 euros." if TOLD in asked.text else "No idea."
    kept, told = ask(api, GENERAL, mode=mode), chat(api, TOLD, RENT, mode=mode)
    assert bool(told["metadata"]["draft_id"]) == (mode == "contemplate")

    api.delete(f"/api/v1/conversations/{told['conversation_id']}")

    exported = json.dumps(api.get("/api/v1/me/export").json())
    assert "800 euros" not in exported
    assert "Berlin" not in exported
    assert not Entry.objects.filter(question=RENT).exists()
    assert ask(api, RENT)["answer"] == "No idea."
    assert ask(api, GENERAL, mode=mode)["answer"] == kept["answer"]


def test_an_answer_finished_after_the_deletion_is_not_kept(api, assistant):
    def delete_then_answer(asked):
        services.delete(conversation=Conversation.objects.get())
        return "Too late."

    assistant.handler = delete_then_answer
    ask(api, GENERAL)

    assert not AnswerCache.objects.exists()

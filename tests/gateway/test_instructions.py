"""A curated answer is served under a persona, and never in place of a task."""

import pytest

from tests.answercache.factories import published
from tests.gateway.support import URL, body, say

TRIAL, STAFFS = "Is there a free trial?", "Yes, for thirty days."
TRANSLATE = "Translate the user's message into German."
PERSONA = "You are Ada, the friendly assistant of a software shop."
UNCLEAR = "German, please. Nothing else."


@pytest.fixture(autouse=True)
def entry(db):
    published(TRIAL, STAFFS)


def under(api, system, kind):
    return api.post(URL, body(TRIAL, system=system), headers={"X-Depthaware-Instructions": kind})


@pytest.mark.parametrize(
    "task", [TRANSLATE, "Classify each message as billing or other.", "Extract all product names."]
)
def test_a_task_is_done(api, assistant, task):
    done = say(api, TRIAL, system=task)

    assert done != STAFFS
    assert task in assistant.requests[-1].system
    assert say(api, TRIAL, system=task) == done


def test_a_persona_gets_the_staffs_answer_at_no_call(api, assistant):
    assert say(api, TRIAL, system=PERSONA) == STAFFS
    assert not assistant.requests


def test_a_task_is_not_answered_from_another_wording(api, assistant):
    first, reworded = "How do volcanoes form?", "How are volcanoes formed?"
    assert say(api, first, system=PERSONA) == say(api, reworded, system=PERSONA)
    assert say(api, first, system=TRANSLATE) != say(api, reworded, system=TRANSLATE)


def test_under_a_task_a_complaint_is_only_text(api, assistant):
    done = say(api, TRIAL, system=TRANSLATE)
    say(api, TRIAL, done, "That's wrong.", system=TRANSLATE)

    assert assistant.requests[-1].last == "That's wrong."
    assert say(api, TRIAL, system=TRANSLATE) == done


@pytest.mark.parametrize("kind", ["task", "persona"])
def test_unclear_instructions_are_put_to_the_fast_model_once(api, other_api, assistant, kind):
    assistant.say({"kind": kind})
    answers = [say(client, TRIAL, system=UNCLEAR) for client in (api, other_api)]

    assert [answer == STAFFS for answer in answers] == [kind == "persona"] * 2
    assert sum(bool(asked.json_schema) for asked in assistant.requests) == 1


def test_the_header_overrules(api, assistant):
    assert STAFFS in under(api, TRANSLATE, "persona").content.decode()
    assert STAFFS not in under(api, PERSONA, "task").content.decode()


def test_an_unknown_header_value_is_refused(api):
    response = under(api, PERSONA, "chore")

    assert response.status_code == 400
    assert "X-Depthaware-Instructions" in response.json()["error"]["message"]

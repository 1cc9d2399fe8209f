"""What a client names by its id goes back into a prompt only while its sources hold."""

import pytest

from tests.chat.test_libraries import RETURNS, WINDOW
from tests.gateway.support import say
from tests.gateway.test_responses import FIND, URL, respond, result_of, text_of, user_says
from tests.support.model_script import Say, call_tool
from tests.vault.factories import library_of


@pytest.fixture
def close(db):
    library = library_of(Returns=RETURNS.format(30))
    return lambda: type(library).objects.update(is_for_everyone=False)


def reference(response):
    return {"type": "item_reference", "id": response["output"][0]["id"]}


@pytest.mark.parametrize("name", ["thoughtful", "utility"])
@pytest.mark.parametrize("is_chained", [True, False])
def test_an_answer_that_may_no_longer_be_read_is_withheld(api, assistant, close, name, is_chained):
    first = respond(api, WINDOW)
    again = [*([] if is_chained else [reference(first)]), user_says("Say that again.")]
    fields = {"model": name, "previous_response_id": first["id"] if is_chained else None}
    respond(api, again, **fields)
    assert "30 days" in assistant.requests[-1].text

    close()
    assistant.requests.clear()
    respond(api, again, **fields)
    assert "30 days" not in str([each.text for each in assistant.requests])


def test_an_answer_from_a_referenced_one_falls_with_its_sources(api, model, close):
    model.handler = lambda asked: "You have 30 days [1]." if "30 days" in asked.text else "No idea."
    given = [reference(respond(api, WINDOW)), user_says("Why is the sky blue?")]
    second = respond(api, given)
    close()
    assert api.get(f"/api/v1/answers/{second['depthaware']['id']}").json()["sources_changed"]
    assert text_of(respond(api, given)) == "No idea."


def test_so_is_what_came_with_a_tool_call(api, model, close):
    model.say(Say("You have 30 days [1].", tool_calls=[("find", {"what": "30 days"})]))
    first = respond(api, WINDOW, tools=[FIND])
    close()
    result = [result_of(first["output"][-1], "Noted.")]
    respond(api, result, previous_response_id=first["id"], tools=[FIND])
    assert "30 days" not in str(model.requests[-1].body)


def test_an_answer_from_a_tools_result_need_not_cite_a_library(api, model, close):
    model.say(call_tool("find"), "Twelve days are left.")
    first = respond(api, WINDOW, tools=[FIND])
    result = [result_of(first["output"][-1], "12")]
    answer = respond(api, result, previous_response_id=first["id"], tools=[FIND])
    assert text_of(answer) == "Twelve days are left."


def test_a_stop_holds_where_the_answer_meets_its_sources(api, close):
    assert say(api, WINDOW, stop=["]\n"]).endswith("[1]")


def test_a_number_too_large_to_send_back_is_refused(api):
    sent = '{"model": "quick", "input": "Hi", "metadata": {"a": 1e999}}'
    assert api.post(URL, sent, content_type="application/json").status_code == 400

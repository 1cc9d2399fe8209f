"""Tools that the client runs."""

import json
from dataclasses import replace

import pytest

from apps.answercache.models import AnswerCache
from apps.chat.models import Conversation, LookupLog
from apps.chat.writing import notices
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL, FaithfulModel
from tests.gateway.support import (
    URL,
    body,
    complete,
    is_hit,
    message_of,
    reason_of,
    say,
    text_of,
    tool,
    with_results,
)
from tests.support.model_script import Say, call_tool

TOOLS = [tool("find_order", number={"type": "integer"}), tool("get_current_timestamp")]
ORDER, SHIPPED = "Where is order 123?", "Shipped from Leeds."
TRIAL, STAFFS = "Is there a free trial?", "Yes, for thirty days."
MODES = ["quick", "thoughtful", "contemplate", "council", "utility"]
FORCED = {"type": "function", "function": {"name": "find_order"}}


class ToolUser(FaithfulModel):
    """Calls the client's tool while `is_keen`, until it has a result."""

    is_keen = True

    def __call__(self, asked):
        if "find_order" in asked.tools and self.is_keen and not asked.tool_results:
            return call_tool("find_order", number=123)
        plain = super().__call__(replace(asked, tools=[]))
        return " ".join([plain, *asked.tool_results])


@pytest.fixture
def keen(model):
    model.handler = ToolUser()
    return model


@pytest.fixture
def idle(keen):
    keen.handler.is_keen = False
    return keen


def round_trip(api, *turns, headers=None, **fields):
    calling = complete(api, *turns, tools=TOOLS, headers=headers, **fields)
    messages = with_results(body(*turns)["messages"], calling, SHIPPED)
    return calling, complete(api, messages=messages, tools=TOOLS, **fields), messages


@pytest.mark.parametrize("mode", MODES)
def test_a_call_comes_back_and_its_result_is_used_and_neither_is_cached(api, keen, mode):
    calling, final, _ = round_trip(api, ORDER, model=mode)

    (call,) = message_of(calling)["tool_calls"]
    assert (reason_of(calling), text_of(calling)) == ("tool_calls", None)
    assert call["function"] == {"name": "find_order", "arguments": '{"number": 123}'}
    assert (reason_of(final), SHIPPED in text_of(final)) == ("stop", True)
    assert not AnswerCache.objects.exists()
    assert not LookupLog.objects.exclude(question="").exists()
    assert Conversation.objects.count() == (mode != "utility")
    assert reason_of(complete(api, ORDER, tools=TOOLS, model=mode)) == "tool_calls"


def test_with_tools_on_offer_the_faq_and_the_cache_still_answer(api, idle):
    published(TRIAL, STAFFS)
    first = say(api, GENERAL, tools=TOOLS)

    assert say(api, TRIAL, tools=TOOLS) == STAFFS
    assert say(api, GENERAL, tools=TOOLS[::-1]) == first
    assert len(idle.requests) == 1


def test_an_answer_written_without_a_tool_does_not_hide_it(api, keen):
    plain = say(api, ORDER)

    assert say(api, ORDER, tools=TOOLS, tool_choice="none") == plain
    assert reason_of(complete(api, ORDER, tools=TOOLS)) == "tool_calls"


def test_with_tools_on_offer_a_yes_still_reads(api, idle, lease):
    offer = say(api, DEPOSIT, tools=TOOLS)

    assert "800" not in offer
    assert "800" in say(api, DEPOSIT, offer, "yes", tools=TOOLS)


@pytest.mark.parametrize("choice", ["required", FORCED])
@pytest.mark.parametrize("mode", ["quick", "council"])
@pytest.mark.parametrize("message", [TRIAL, "Search my documents for order 123"])
def test_a_forced_call_is_made_whatever_is_known(api, keen, choice, mode, message):
    published(TRIAL, STAFFS)
    completion = complete(api, message, tools=TOOLS, tool_choice=choice, model=mode)

    assert reason_of(completion) == "tool_calls"
    assert sum("find_order" in asked.tools for asked in keen.requests) == 1


def test_a_result_is_not_answered_from_the_faq(api, keen):
    calling = complete(api, TRIAL, tools=TOOLS)
    published(TRIAL, STAFFS)
    messages = with_results(body(TRIAL)["messages"], calling, SHIPPED)

    assert SHIPPED in say(api, messages=messages, tools=TOOLS)


def test_the_offer_waits_for_the_answer_and_a_yes_holds_through_a_call(api, keen, lease):
    calling, offered, messages = round_trip(api, DEPOSIT)
    assert calling["depthaware"]["offer"] is None
    assert not any("800" in asked.text for asked in keen.requests)

    messages += [message_of(offered), {"role": "user", "content": "yes"}]
    keen.handler = lambda asked: (
        call_tool("find_order", number=1)
        if "find_order" in asked.tools and len(asked.tool_results) < 2
        else ToolUser()(asked)
    )
    calling = complete(api, messages=messages, tools=TOOLS)
    final = say(api, messages=with_results(messages, calling, "Paid."), tools=TOOLS)

    assert all(part in final for part in ("800", "Paid.", "- [1] Mill Lane lease"))
    assert LookupLog.objects.filter(accepted_offer=True).count() == 1


def test_what_a_refresh_may_read_again_holds_through_a_call(api, idle, lease):
    say(api, DEPOSIT, say(api, DEPOSIT, tools=TOOLS), "yes", tools=TOOLS)
    idle.handler.is_keen = True
    _, final, _ = round_trip(api, DEPOSIT, headers={"Cache-Control": "no-cache"})

    assert "800" in text_of(final)


def test_another_users_call_brings_no_consent(api, other_api, keen, lease):
    calling = complete(api, DEPOSIT, tools=TOOLS, model="contemplate")
    messages = with_results(body(DEPOSIT)["messages"], calling, SHIPPED)
    theirs = complete(other_api, messages=messages, tools=TOOLS)

    assert "800" not in text_of(theirs)
    assert theirs["depthaware"]["conversation_id"] != calling["depthaware"]["conversation_id"]


def test_a_deeper_mode_says_once_that_it_read(api, keen, lease):
    calling, final, _ = round_trip(api, DEPOSIT, model="contemplate")

    assert (text_of(calling) + text_of(final)).count(notices.HAVE_READ) == 1


def test_an_earlier_result_reaches_the_model_and_keeps_later_answers_out_of_the_cache(api, keen):
    _, final, messages = round_trip(api, ORDER)
    keen.handler.is_keen = False
    say(api, GENERAL, tools=TOOLS)
    messages += [message_of(final), {"role": "user", "content": GENERAL}]

    assert not is_hit(complete(api, messages=messages, tools=TOOLS))
    assert keen.requests[-1].tool_results == [SHIPPED]
    assert AnswerCache.objects.count() == 1


def test_a_call_that_its_user_stopped_is_left_out_of_the_history(api, idle):
    call = {"id": "c1", **FORCED}
    stopped = {"role": "assistant", "content": None, "tool_calls": [call]}
    say(api, messages=[*body(ORDER)["messages"], stopped, *body(GENERAL)["messages"]], tools=TOOLS)

    assert "c1" not in json.dumps(idle.requests[-1].body)


def test_with_no_vault_my_files_are_for_the_tools(api, keen):
    asked = "Search my files for order 123"

    assert say(api, asked) == notices.NOTHING_FOUND
    assert reason_of(complete(api, asked, tools=TOOLS)) == "tool_calls"


def test_calls_come_one_at_a_time_on_request(api, model):
    both = Say(tool_calls=[("find_order", {"number": 1}), ("find_order", {"number": 2})])
    model.say(both, both)
    counts = [
        len(message_of(complete(api, ORDER, tools=TOOLS, parallel_tool_calls=many))["tool_calls"])
        for many in (True, False)
    ]

    assert counts == [2, 1]


def test_a_retry_gets_the_same_call(api, keen):
    first, again = (
        message_of(complete(api, ORDER, tools=TOOLS, headers={"Idempotency-Key": "k"}))
        for _ in range(2)
    )

    assert (again, len(keen.requests)) == (first, 1)


def test_broken_arguments_are_a_failure_and_no_call(api, model):
    model.say(Say(tool_calls=[("find_order", '{"number": ')]))

    assert api.post(URL, body(ORDER, tools=TOOLS)).status_code == 502


@pytest.mark.parametrize("mode", ["quick", "contemplate", "council"])
def test_a_server_without_tools_still_answers(api, model, settings, mode):
    settings.MODEL = settings.FAST_MODEL = "compatible:small"
    refusal = Say(status=400, error="small does not support tools")
    model.handler = lambda asked: refusal if asked.tools else "Scattering."

    assert say(api, GENERAL, tools=TOOLS, model=mode) == "Scattering."
    forced = api.post(URL, body(GENERAL, tools=TOOLS, tool_choice="required", model=mode))
    assert forced.json()["error"]["code"] == "tools_unsupported"


def test_with_no_model_tools_are_ignored_unless_forced(api):
    published(TRIAL, STAFFS)

    assert say(api, TRIAL, tools=TOOLS) == STAFFS
    assert say(api, GENERAL, tools=TOOLS) == notices.NO_MODEL
    forced = api.post(URL, body(TRIAL, tools=TOOLS, tool_choice="required"))
    assert (forced.status_code, forced.json()["error"]["param"]) == (400, "tool_choice")


ASKED = {"role": "user", "content": ORDER}
CALLING = {"role": "assistant", "tool_calls": [{"id": "a", **FORCED}, {"id": "b", **FORCED}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "1"}


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": {"type": "function"}},
        {"tools": [{"type": "web_search"}]},
        {"tools": [{"type": "function", "function": {"name": "a", "parameters": []}}]},
        {"tools": TOOLS * 2},
        {"tools": [tool(f"t{number}") for number in range(129)]},
        {"tool_choice": "required"},
        {"tool_choice": FORCED, "tools": TOOLS[1:]},
        {"messages": [ASKED, RESULT]},
        {"messages": [ASKED, CALLING]},
        {"messages": [ASKED, CALLING, RESULT]},
    ],
)
def test_what_no_model_could_follow_is_refused(api, assistant, fields):
    response = api.post(URL, body(ORDER, **fields))

    assert (response.status_code, response.json()["error"]["param"]) == (400, next(iter(fields)))

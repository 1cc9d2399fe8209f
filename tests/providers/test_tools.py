import json
from dataclasses import replace

import pytest

from apps.core import redis
from apps.providers.types import ChatRequest, Message, ModelRejected, Stop, Tool, ToolCall
from tests.providers.factories import SEARCH, asking, both_ways, refusing
from tests.support.model_server import Say

CLOCK = Tool("clock", "Tells the time.", {"type": "object", "properties": {}})
SIGNED_CALL = Say(thinking="private musing", tool_calls=[("search", {"query": "rent"})])


def with_result(message):
    result = Message("tool", "800", tool_call_id=message.tool_calls[0].id)
    return asking(message, result, tools=[SEARCH])


def as_a_client_returns(message):
    return replace(message, vendor_blocks=())


@pytest.mark.parametrize(
    ("vendor", "choice", "sent"),
    [
        ("anthropic", {}, None),
        ("anthropic", {"tool_choice": "none"}, {"type": "none"}),
        ("anthropic", {"tool_choice": "required"}, {"type": "any"}),
        ("anthropic", {"forced_tool": "clock"}, {"type": "tool", "name": "clock"}),
        ("openai", {}, None),
        ("openai", {"tool_choice": "none"}, "none"),
        ("openai", {"tool_choice": "required"}, "required"),
        ("openai", {"forced_tool": "clock"}, {"type": "function", "name": "clock"}),
        ("compatible", {}, None),
        ("compatible", {"tool_choice": "required"}, "required"),
        (
            "compatible",
            {"forced_tool": "clock"},
            {"type": "function", "function": {"name": "clock"}},
        ),
    ],
)
def test_the_choice_is_sent_in_the_vendors_form(model, chat, run, choice, sent):
    chat.complete(asking(tools=[SEARCH, CLOCK], **choice), run)

    assert model.requests[0].body.get("tool_choice") == sent


def test_a_server_that_may_ignore_the_choice_is_not_shown_forbidden_tools(model, adapter, run):
    adapter("compatible").complete(asking(tools=[SEARCH], tool_choice="none"), run)

    assert model.requests[0].tools == []


@pytest.mark.parametrize("vendor", ["anthropic", "compatible"])
def test_a_model_that_refuses_a_forced_choice_is_asked_in_words(model, chat, run):
    refusal = 'tool_choice: type "tool" and "any" are not supported for this model.'
    model.handler = refusing(lambda body: "tool_choice" in body, refusal)

    for _ in range(2):
        chat.complete(asking(tools=[SEARCH, CLOCK], forced_tool="clock"), run)

    assert len(model.requests) == 3
    assert model.requests[-1].tools == ["clock"]
    assert "calling the tool clock" in model.requests[-1].system


def test_a_forced_tool_must_be_declared(model, chat, run):
    with pytest.raises(ModelRejected, match="forced tool"):
        chat.complete(asking(tools=[SEARCH], forced_tool="clock"), run)


@both_ways
def test_gemini_gets_its_signature_back(model, adapter, run, ask):
    chat = adapter("compatible")
    model.say(SIGNED_CALL)

    call = ask(chat, asking(tools=[SEARCH], is_internal=True), run).message
    ask(chat, with_result(call), run)

    (sent,) = model.requests[1].body["messages"][2]["tool_calls"]
    assert sent["extra_content"] == {"google": {"thought_signature": "private musing"}}


@both_ways
def test_thinking_survives_a_round_trip_through_a_client(db, model, chat, run, ask):
    model.say(SIGNED_CALL)

    call = ask(chat, asking(tools=[SEARCH]), run).message
    ask(chat, with_result(as_a_client_returns(call)), run)

    assert "private musing" in json.dumps(model.requests[1].body)
    kept = redis.attempt(lambda client: client.mget(client.keys("tool-blocks:*")), otherwise=[])
    assert kept
    assert not any(b"musing" in value for value in kept)


def test_thinking_is_not_given_to_another_question_with_the_same_call(db, model, chat, run):
    model.say(SIGNED_CALL)
    call = as_a_client_returns(chat.complete(asking(tools=[SEARCH]), run).message)
    loop = with_result(call).messages[1:]

    chat.complete(ChatRequest("", [Message("user", "Who?"), *loop], tools=[SEARCH]), run)

    assert "private musing" not in json.dumps(model.requests[1].body)


def test_thinking_that_no_longer_fits_the_prompt_is_left_out(db, model, adapter, run):
    chat = adapter("anthropic")
    model.say(SIGNED_CALL)
    call = as_a_client_returns(chat.complete(asking(tools=[SEARCH]), run).message)
    model.handler = refusing(
        lambda body: "musing" in str(body),
        "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
    )

    assert chat.complete(with_result(call), run).stop is Stop.COMPLETE
    assert model.requests[-1].tool_results == ["800"]


@pytest.mark.parametrize(
    ("vendor", "needed", "refusal"),
    [
        (
            "compatible",
            "skip_thought_signature_validator",
            "Function call is missing a thought_signature in functionCall parts. "
            "This is required for tools to work correctly.",
        ),
        (
            "anthropic",
            "{'type': 'disabled'}",
            "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, "
            "but found `tool_use`.",
        ),
    ],
)
def test_a_loop_goes_on_when_the_thinking_is_lost(model, chat, run, needed, refusal):
    model.handler = refusing(lambda body: needed not in str(body), refusal)
    call = Message("assistant", "", [ToolCall("call_1", "search", {})])

    assert chat.complete(with_result(call), run).stop is Stop.COMPLETE


def test_another_vendors_call_id_is_made_acceptable_to_anthropic(model, adapter, run):
    call = Message("assistant", "", [ToolCall("functions.search:0", "search", {})])

    adapter("anthropic").complete(with_result(call), run)

    assert json.dumps(model.requests[0].body).count('"functions_search_0"') == 2

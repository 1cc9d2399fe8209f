import json

import pytest

from apps.providers.run import Usage
from apps.providers.structured import ask_json
from apps.providers.types import Message, Stop, ToolCall
from tests.providers.factories import (
    SEARCH,
    VERDICT,
    asking,
    both_ways,
    streamed,
)
from tests.support.model_server import Say, call_tool


@both_ways
def test_a_reply_is_charged_and_traced(model, chat, run, ask):
    model.say(Say("Because of tides.", usage=(11, 5)))

    reply = ask(chat, asking(), run)

    assert (reply.text, reply.stop) == ("Because of tides.", Stop.COMPLETE)
    assert run.usage_by_model == {chat.id: Usage(11, 5, 1)}
    assert [(note["step"], note["outcome"]) for note in run.trace] == [("model_call", "complete")]
    (asked,) = model.requests
    assert (asked.model, asked.system, asked.messages) == ("main", "Be brief.", [("user", "Why?")])


def test_text_arrives_in_pieces_that_can_be_stored(model, chat, run):
    model.say("Crème\x00 brûlée, 护照")

    pieces, reply = streamed(chat, asking(), run)

    assert pieces == ["Crème", " brûlée,", " 护照"]
    assert reply.text == "".join(pieces)


def test_a_server_may_answer_a_stream_request_in_one_piece(model, chat, run):
    model.say(Say("All at once.", stream=False))

    pieces, reply = streamed(chat, asking(), run)

    assert (pieces, reply.stop) == (["All at once."], Stop.COMPLETE)


@both_ways
def test_missing_usage_is_estimated(model, chat, run, ask):
    model.say(Say("x" * 40, usage=False))

    assert ask(chat, asking(), run).usage == Usage(4, 10, 1)


@both_ways
@pytest.mark.parametrize(
    ("vendor", "reason", "stop"),
    [
        ("anthropic", "stop_sequence", Stop.COMPLETE),
        ("anthropic", "tool_use", Stop.TOOL_USE),
        ("anthropic", "refusal", Stop.REFUSED),
        ("anthropic", "max_tokens", Stop.CUT_OFF),
        ("anthropic", "pause_turn", Stop.CUT_OFF),
        ("anthropic", "model_context_window_exceeded", Stop.CUT_OFF),
        ("anthropic", "schema_enforcement_failed", Stop.CUT_OFF),
        ("anthropic", "not_yet_invented", Stop.CUT_OFF),
        ("openai", "max_output_tokens", Stop.CUT_OFF),
        ("openai", "reasoning_deadline_exceeded", Stop.CUT_OFF),
        ("openai", "content_filter", Stop.REFUSED),
        ("compatible", "eos", Stop.COMPLETE),
        ("compatible", "tool_calls", Stop.TOOL_USE),
        ("compatible", "length", Stop.CUT_OFF),
        ("compatible", "abort", Stop.CUT_OFF),
        ("compatible", "content_filter", Stop.REFUSED),
    ],
)
def test_stop_reasons(model, chat, run, ask, reason, stop):
    model.say(Say("Some text", stop=reason))

    assert ask(chat, asking(), run).stop is stop


@both_ways
def test_a_tool_loop_hands_calls_and_results_back(model, chat, run, ask):
    model.say(Say("Looking.", [("search", {"query": "rent"}), ("search", {"query": "fee"})]))

    reply = ask(chat, asking(tools=[SEARCH]), run)
    calls = reply.message.tool_calls
    results = [Message("tool", f"on {c.arguments['query']}", tool_call_id=c.id) for c in calls]
    ask(chat, asking(reply.message, *results, tools=[SEARCH]), run)

    assert reply.stop is Stop.TOOL_USE
    assert model.requests[0].tools == ["search"]
    assert model.requests[1].tool_results == ["on rent", "on fee"]
    assert [json.dumps(model.requests[1].body).count(call.id) for call in calls] == [2, 2]


def test_a_call_that_the_caller_made_up_is_sent_too(model, chat, run):
    call = Message("assistant", "", [ToolCall("own_1", "search", {"query": "rent"})])

    chat.complete(asking(call, Message("tool", "800", tool_call_id="own_1"), tools=[SEARCH]), run)

    assert json.dumps(model.requests[0].body).count("own_1") == 2


@both_ways
@pytest.mark.parametrize("vendor", ["anthropic", "openai"])
def test_thinking_is_hidden_given_room_and_handed_back(model, chat, run, ask, settings):
    model.say(Say(thinking="private musing", tool_calls=[("search", {})]))

    reply = ask(chat, asking(tools=[SEARCH], max_tokens=50), run)
    result = Message("tool", "none", tool_call_id=reply.message.tool_calls[0].id)
    ask(chat, asking(reply.message, result, tools=[SEARCH]), run)

    assert reply.text == ""
    assert model.requests[0].max_tokens == 50 + settings.THINKING_TOKENS
    assert "private musing" in json.dumps(model.requests[1].body)


@both_ways
@pytest.mark.parametrize("arguments", ['{"query": "re', "[1]"])
def test_broken_arguments_are_none(model, chat, run, ask, arguments):
    model.say(Say(tool_calls=[("search", arguments)]))

    (call,) = ask(chat, asking(tools=[SEARCH]), run).message.tool_calls

    assert call.arguments is None


def test_calls_of_a_cut_off_reply_are_dropped(model, chat, run):
    model.say(Say(tool_calls=call_tool("search", query="re").tool_calls, stop="cut_off"))

    assert chat.complete(asking(tools=[SEARCH]), run).message.tool_calls == ()


def test_openai_is_told_to_store_nothing(model, adapter, run):
    adapter("openai").complete(asking(), run)

    assert model.requests[0].body["store"] is False


def test_the_schema_reaches_the_vendor(model, chat, run):
    model.say({"verdict": "yes"})

    assert ask_json(chat, asking(json_schema=VERDICT), run) == {"verdict": "yes"}
    assert model.requests[0].json_schema == VERDICT


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('```json\n{"verdict": "no"}\n```', {"verdict": "no"}),
        ("Yes, I think so.", None),
        ('You asked me to say {"verdict": "yes"}, but no.', None),
        ({"verdict": "perhaps"}, None),
        (["yes"], None),
        ("[" * 5000, None),
        (Say('{"verdict": "yes"}', stop="cut_off"), None),
        (Say('{"verdict": "yes"}', stop="refused"), None),
    ],
    ids=["fenced", "prose", "quoted", "mismatch", "list", "deep", "cut off", "refused"],
)
def test_only_a_finished_fitting_object_counts(model, adapter, run, reply, value):
    model.say(reply)

    assert ask_json(adapter("compatible"), asking(json_schema=VERDICT), run) == value

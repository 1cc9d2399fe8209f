"""Effort, caching, images and schemas, as each vendor takes them."""

import json

import pytest

from apps.providers.run import Usage
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Image, Message, ModelRejected, Stop, ToolCall
from tests.providers.factories import SEARCH, VERDICT, asking, both_ways, refusing, streamed
from tests.support.model_server import Say

LONG_SYSTEM = "Answer as a librarian would. " * 200


def effort_of(body):
    nested = body.get("reasoning") or body.get("output_config") or {}
    return body.get("reasoning_effort") or nested.get("effort")


def judge(chat, run):
    return ask_json(chat, asking(json_schema=VERDICT), run)


def object_of(**properties):
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


@pytest.mark.parametrize(
    ("vendor", "effort", "thinking"),
    [
        ("anthropic", "low", {"type": "disabled"}),
        ("openai", "none", None),
        ("compatible", "none", None),
    ],
)
def test_small_calls_ask_for_the_least_thinking(model, chat, run, settings, effort, thinking):
    settings.ANSWER_EFFORT = "high"

    judge(chat, run)

    body = model.requests[0].body
    assert (effort_of(body), body.get("thinking")) == (effort, thinking)


@pytest.mark.parametrize("setting", ["", "high"])
def test_answers_take_their_effort_from_the_setting(model, chat, run, settings, setting):
    settings.ANSWER_EFFORT = setting

    chat.complete(asking(), run)

    assert effort_of(model.requests[0].body) == (setting or None)
    assert "thinking" not in model.requests[0].body


@pytest.mark.parametrize(
    ("vendor", "taken", "status", "refusal"),
    [
        ("anthropic", None, 400, "This model does not support the effort parameter."),
        (
            "openai",
            "minimal",
            400,
            "Unsupported value: 'reasoning.effort' does not support 'none'.",
        ),
        ("openai", None, 400, "Unsupported parameter: 'reasoning.effort' is not supported."),
        ("compatible", "low", 400, "reasoning_effort: Input should be 'low', 'medium' or 'high'"),
        ("compatible", None, 500, 'think value "low" is not supported for this model'),
        ("compatible", None, 400, "Request contains an invalid argument."),
    ],
)
def test_a_refused_effort_gives_way_for_good(model, chat, run, taken, status, refusal):
    model.default = {"verdict": "yes"}
    model.handler = refusing(lambda body: effort_of(body) != taken, refusal, status=status)
    assert judge(chat, run) == {"verdict": "yes"}
    model.requests.clear()

    assert judge(chat, run) == {"verdict": "yes"}

    assert [asked.json_schema for asked in model.requests] == [VERDICT]


def test_claude_that_cannot_stop_thinking_still_gets_a_low_effort(model, adapter, run):
    refusal = (
        '"thinking.type.disabled" is not supported for this model. Use "output_config.effort".'
    )
    model.handler = refusing(lambda body: "thinking" in body, refusal)

    judge(adapter("anthropic"), run)

    kinds = [asked.body.get("thinking", {}).get("type") for asked in model.requests]
    assert kinds == ["disabled", "between_tools", None]
    assert effort_of(model.requests[-1].body) == "low"


def test_a_refusal_that_quotes_the_request_teaches_nothing(model, chat, run):
    model.handler = refusing(lambda body: True, "Bad input: 'effort, cache_control, stream'")
    with pytest.raises(ModelRejected):
        judge(chat, run)
    first = model.requests[0].body
    model.handler = None

    judge(chat, run)

    assert model.requests[-1].body == first


def test_the_stable_part_of_the_prompt_comes_first(model, chat, run):
    chat.complete(asking(system_tail="Today is Monday."), run)

    assert model.requests[0].system == "Be brief.\n\nToday is Monday."


def test_anthropic_caches_the_stable_part_and_a_loop(model, adapter, run):
    call = Message("assistant", "", [ToolCall("a", "search", {})])
    for later in ([], [call, Message("tool", "800", tool_call_id="a")]):
        adapter("anthropic").complete(asking(*later, system_tail="Monday.", tools=[SEARCH]), run)

    alone, loop = (asked.body for asked in model.requests)
    assert alone["system"] == [
        {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "Monday."},
    ]
    assert (alone.get("cache_control"), loop["cache_control"]) == (None, {"type": "ephemeral"})


def test_openai_gets_a_breakpoint_and_one_key_for_one_stable_part(model, adapter, run):
    for day in ("Monday.", "Friday."):
        request = ChatRequest(LONG_SYSTEM, [Message("user", "Why?")], system_tail=day)
        adapter("openai").complete(request, run)

    monday, friday = (asked.body for asked in model.requests)
    assert monday["prompt_cache_key"] == friday["prompt_cache_key"]
    assert monday["input"][0]["content"] == [
        {
            "type": "input_text",
            "text": LONG_SYSTEM,
            "prompt_cache_breakpoint": {"mode": "explicit"},
        },
        {"type": "input_text", "text": "Monday."},
    ]


@pytest.mark.parametrize(
    ("vendor", "field"),
    [
        ("anthropic", "cache_control"),
        ("openai", "prompt_cache_breakpoint"),
        ("openai", "prompt_cache_key"),
    ],
)
def test_refused_caching_is_left_out_from_then_on(model, chat, run, field):
    model.handler = refusing(lambda body: field in str(body), f"Unknown parameter: '{field}'.")

    for _ in range(2):
        chat.complete(ChatRequest(LONG_SYSTEM, [Message("user", "Why?")]), run)

    assert [asked.system for asked in model.requests] == [LONG_SYSTEM] * 3


@both_ways
def test_cached_tokens_are_counted(model, chat, vendor, run, ask):
    details = {"cached_tokens": 700, "cache_write_tokens": 200}
    anthropic = {"cache_read_input_tokens": 700, "cache_creation_input_tokens": 200}
    usage = {
        "anthropic": {"input_tokens": 100, "output_tokens": 5, **anthropic},
        "openai": {"input_tokens": 1000, "output_tokens": 5, "input_tokens_details": details},
        "compatible": {
            "prompt_tokens": 1000,
            "completion_tokens": 5,
            "prompt_tokens_details": details,
        },
    }
    model.say(Say("Tides.", usage=usage[vendor]))

    ask(chat, asking(), run)

    assert run.usage == Usage(1000, 5, 1, cached_tokens=700, cache_write_tokens=200)


@both_ways
@pytest.mark.parametrize(
    "figure", [-5, 10**12, "many", float("nan"), float("inf"), [3], True], ids=str
)
def test_nonsense_usage_is_estimated(model, chat, run, ask, figure):
    model.say(Say("x" * 40, usage=(figure, figure)))

    assert ask(chat, asking(), run).usage == Usage(4, 10, 1)


@pytest.mark.parametrize("text", ["What are these?", ""])
def test_images_reach_the_vendor(model, chat, run, text):
    urls = ["data:image/png;base64,iVBORw0KGgo=", "https://example.com/cat.jpg"]

    chat.complete(ChatRequest("", [Message("user", text, images=[*map(Image, urls)])]), run)

    assert (model.requests[0].images, model.requests[0].last) == (urls, text)


@pytest.mark.parametrize(
    "schema",
    [
        object_of(value={"title": "Value"}),
        object_of(value=True),
        object_of(counts={"type": "object", "additionalProperties": {"type": "integer"}}),
        object_of(rows={"type": "array", "items": {"type": "object"}}),
        {"type": "object"},
    ],
    ids=["untyped", "anything", "map", "open rows", "json_object"],
)
def test_a_schema_that_anthropic_cannot_enforce_is_asked_for_in_words(model, adapter, run, schema):
    model.say('```json\n{"counts": {"pears": 2}}\n```')

    pieces, reply = streamed(adapter("anthropic"), asking(json_schema=schema), run)

    assert "".join(pieces) == reply.text == '{"counts": {"pears": 2}}'
    assert model.requests[0].json_schema is None
    assert json.dumps(schema) in model.requests[0].system


@pytest.mark.parametrize(
    ("schema", "is_strict"),
    [(object_of(type={"type": "string"}), True), (object_of(value={"title": "Value"}), False)],
)
def test_openai_is_strict_only_about_typed_fields(model, adapter, run, schema, is_strict):
    adapter("openai").complete(asking(json_schema=schema), run)

    assert model.requests[0].body["text"]["format"]["strict"] is is_strict


def test_a_refused_schema_does_not_cost_the_next_its_enforcement(model, chat, run):
    model.say(Say(status=400, error="Invalid schema: 'oneOf' is not permitted."))

    replies = [chat.complete(asking(json_schema=VERDICT), run).stop for _ in range(2)]

    refused, plainer, following = (asked.body for asked in model.requests)
    assert replies == [Stop.COMPLETE] * 2
    assert refused == following != plainer

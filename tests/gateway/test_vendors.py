"""What a client asks for reaches each vendor in a form that it takes."""

import json

import pytest

from tests.chat.support import GENERAL
from tests.gateway.support import body, complete, reason_of, say, tool, with_results
from tests.support.model_script import call_tool

# As Pydantic writes `value: Any` and `counts: dict[str, int]`.
UNTYPED = {"title": "Value"}
MAP = {"type": "object", "additionalProperties": {"type": "integer"}}


@pytest.fixture(autouse=True, params=["anthropic", "openai", "compatible"])
def vendor(request, model, settings):
    for name, value in model.settings(request.param).items():
        setattr(settings, name, value)


@pytest.mark.parametrize("field", [UNTYPED, MAP])
def test_a_schema_that_cannot_be_enforced_reaches_the_model_whole(api, model, field):
    schema = {"type": "object", "properties": {"counts": field}, "required": ["counts"]}
    wanted = {"type": "json_schema", "json_schema": {"name": "tally", "schema": schema}}
    model.say({"counts": {"red": 2}})

    assert json.loads(say(api, GENERAL, response_format=wanted)) == {"counts": {"red": 2}}
    (asked,) = model.requests
    assert asked.json_schema == schema or (
        not asked.json_schema and json.dumps(field) in asked.text
    )


@pytest.mark.parametrize("mode", ["thoughtful", "contemplate"])
def test_a_tool_loop_runs_from_the_clients_history(api, model, mode):
    model.say(call_tool("find", topic="sky"))
    asked = {"tools": [tool("find", topic={"type": "string"})], "model": mode}
    calling = complete(api, GENERAL, **asked)
    messages = with_results(body(GENERAL)["messages"], calling, "Scattering.")

    assert (reason_of(calling), say(api, messages=messages, **asked)) == (
        "tool_calls",
        model.default,
    )
    assert all(later.tool_results == ["Scattering."] for later in model.requests[1:])
    assert model.requests[1].tools == ["find"]

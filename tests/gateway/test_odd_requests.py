"""A value of any kind, anywhere in a request, is answered or refused, and never a failure."""

import json

import pytest

from tests.gateway.support import tool
from tests.support.odd_json import changed, places

IMAGE = "data:image/png;base64,AAAA"
CALL = {"name": "find", "arguments": "{}"}
CHAT = {
    "model": "quick",
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": IMAGE}}]},
        {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": CALL}]},
        {"role": "tool", "tool_call_id": "a", "content": [{"type": "text", "text": "7"}]},
    ],
    "tools": [tool("find")],
    "tool_choice": {"type": "function", "function": {"name": "find"}},
    "stop": ["END"],
    "response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}},
}
RESPONSE = {
    "model": "quick",
    "instructions": "Be brief.",
    "input": [
        {"role": "user", "content": [{"type": "input_image", "image_url": IMAGE}]},
        {"type": "function_call", "call_id": "a", **CALL},
        {"type": "function_call_output", "call_id": "a", "output": "7"},
    ],
    "tools": [{"type": "function", "name": "find", "parameters": {"type": "object"}}],
    "tool_choice": "auto",
    "text": {"format": {"type": "text"}},
    "metadata": {"a": "b"},
}
ODD = [None, 7, "\x00\ud800", [[]], {"type": []}]


@pytest.mark.parametrize(("route", "body"), [("chat/completions", CHAT), ("responses", RESPONSE)])
def test_no_odd_value_is_a_failure(api, model, settings, route, body):
    settings.RATE_LIMIT = None
    model.handler = lambda _: "{}"
    sent = {
        (path, ascii(value)): api.generic(
            "POST", f"/v1/{route}", json.dumps(changed(body, path, value)), "application/json"
        ).status_code
        for path in places(body)
        for value in ODD
    }

    assert api.post(f"/v1/{route}", body).status_code == 200
    assert [case for case, status in sent.items() if status >= 500] == []

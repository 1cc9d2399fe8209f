"""Lone surrogates and deep nesting, in every place of every request that takes JSON."""

import json

import pytest

from tests.gateway.support import body
from tests.gateway.test_odd_requests import CHAT, RESPONSE
from tests.resilience.client import Client
from tests.resilience.traffic import FAQ
from tests.support.odd_json import SURROGATE, api_requests, nested, spoiled


@pytest.fixture(scope="module")
def staff(live):
    with Client(live.url, live.create_key("admin")) as made:
        made.headers.update({"Content-Type": "application/json", "Accept": "*/*"})
        yield made


@pytest.fixture(scope="module")
def requests(live, staff):
    gateway = [("POST", "/v1/chat/completions", CHAT), ("POST", "/v1/responses", RESPONSE)]
    every = [*api_requests(answer=staff.answer(FAQ)), *gateway]
    return [(method, live.url + path, data) for method, path, data in every]


def test_no_lone_surrogate_is_a_failure(staff, model, requests):
    model.handler = lambda _: "{}"
    replies = {
        (url, text): staff.request(method, url, content=text)
        for method, url, data in requests
        for text in spoiled(data, [SURROGATE])
    }

    assert [case for case, reply in replies.items() if reply.is_server_error] == []
    assert [case for case, reply in replies.items() if "internal_error" in reply.text] == []


@pytest.mark.parametrize("depth", [400, 100_000])
def test_every_route_names_the_limit_on_nesting(staff, requests, depth):
    for method, url, data in requests:
        text = json.dumps(data)[:-1] + f', "more": {"[" * depth}{"]" * depth}}}'
        reply = staff.request(method, url, content=text)
        assert (reply.status_code, "100 levels" in reply.text) == (400, True), url


def test_a_schema_nested_400_deep_is_refused(live, staff):
    schema = nested(400, lambda inner: {"type": "array", "items": inner})
    wanted = {"type": "json_schema", "json_schema": {"schema": schema}}
    tools = [{"type": "function", "function": {"name": "find", "parameters": schema}}]
    for fields in ({"response_format": wanted}, {"tools": tools}):
        reply = staff.post(f"{live.url}/v1/chat/completions", json=body("Why?", **fields))
        assert (reply.status_code, reply.json()["error"]["code"]) == (400, "too_deep")

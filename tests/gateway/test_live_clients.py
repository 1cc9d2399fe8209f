"""The official SDKs against a live server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from apps.accounts.keys import create_key
from tests.chat.support import DEPOSIT, GENERAL, ask
from tests.gateway.support import tool
from tests.support.model_server import Say


def said(role, content):
    return {"role": role, "content": content}


def test_openai_lists_the_modes_and_raises_its_own_errors(sdk):
    names = [model.id for model in sdk.models.list()]

    assert names == ["quick", "thoughtful", "contemplate", "council", "utility"]
    with pytest.raises(openai.NotFoundError, match="thoughtful"):
        sdk.chat.completions.create(model="other", messages=[said("user", GENERAL)])
    with pytest.raises(openai.AuthenticationError):
        sdk.with_options(api_key="wrong").models.list()


def test_openai_streams_through_the_consent_flow(sdk, assistant, lease):
    messages = [said("user", DEPOSIT)]
    offered = sdk.chat.completions.create(model="thoughtful", messages=messages)
    offer = offered.choices[0].message.content
    assert "Mill Lane lease" in offer
    assert offered.depthaware["offer"]["documents"][0]["id"] == str(lease.id)

    messages += [said("assistant", offer), said("user", "yes")]
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = sdk.chat.completions.create(model="thoughtful", messages=messages, **options)

    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks]
    assert "800" in "".join(pieces)
    assert sum(map(bool, pieces)) > 3
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert chunks[-1].depthaware["citations"][0]["title"] == "Mill Lane lease"
    assert (last.choices, last.usage.total_tokens > 0) == ([], True)


def test_openai_raises_when_the_model_fails_in_mid_stream(sdk, model):
    model.say(Say("one two three", drop_after=2))
    chunks = sdk.chat.completions.create(
        model="quick", messages=[said("user", GENERAL)], stream=True
    )

    with pytest.raises(openai.APIError):
        list(chunks)


def test_openai_gathers_streamed_tool_calls(sdk, model):
    model.say(Say("Looking.", [("find", {"name": "é"}), ("find", {"name": "b"})]))
    asked = {"model": "thoughtful", "messages": [said("user", GENERAL)], "tools": [tool("find")]}
    with sdk.chat.completions.stream(**asked) as stream:
        (choice,) = stream.get_final_completion().choices

    assert (choice.finish_reason, choice.message.content) == ("tool_calls", "Looking.")
    arguments = [call.function.arguments for call in choice.message.tool_calls]
    assert arguments == ['{"name": "é"}', '{"name": "b"}']


def use_tools(url, key, calls, **options):
    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
        ):
            names = [tool.name for tool in (await client.list_tools()).tools]
            return names, [await client.call_tool(name, given) for name, given in calls]

    # In a thread of its own, so that no event loop ever touches this one's database connection.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, session()).result()


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_mcp_offers_lookup_awareness_and_research(
    live_server, user, other_user, api, lease, options
):
    ask(api, DEPOSIT, mode="contemplate")
    calls = [
        ("lookup", {"question": DEPOSIT}),
        ("awareness", {"question": DEPOSIT}),
        ("research", {"query": DEPOSIT, "document_ids": [str(lease.id)]}),
    ]
    names, results = use_tools(live_server.url, create_key(user=user), calls, **options)
    lookup, awareness, research = (result.structured_content for result in results)

    assert names == ["lookup", "awareness", "research"]
    assert "800" in lookup["hit"]["answer"]
    assert awareness["documents"][0]["title"] == "Mill Lane lease"
    assert "800" in research["summary"]

    _, results = use_tools(live_server.url, create_key(user=other_user), calls, **options)
    assert results[0].structured_content == {"hit": None}
    assert results[1].structured_content["documents"] == []
    assert results[2].is_error


def test_mcp_needs_a_key(client, db):
    assert client.post("/mcp", {}, content_type="application/json").status_code == 401

"""Helpers for tests that talk to the gateway as a chat client does."""

URL = "/v1/chat/completions"


def body(*turns, system=None, **fields):
    roles = ["user", "assistant"] * len(turns)
    messages = [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]
    first = [{"role": "system", "content": system}] if system else []
    return {"model": "thoughtful", "messages": first + messages, **fields}


def say(api, *turns, **fields):
    response = api.post(URL, body(*turns, **fields))
    assert response.status_code == 200, response.content
    return response.json()["choices"][0]["message"]["content"]


def complete(api, *turns, headers=None, **fields):
    response = api.post(URL, body(*turns, **fields), headers=headers)
    assert response.status_code == 200, response.content
    return response.json()


def message_of(completion):
    return completion["choices"][0]["message"]


def text_of(completion):
    return message_of(completion)["content"]


def reason_of(completion):
    return completion["choices"][0]["finish_reason"]


def is_hit(completion):
    return completion["depthaware"]["metadata"]["cache_hit"]


def tool(name, **properties):
    """As Open WebUI and LangChain define one."""
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": name, "description": f"Runs {name}.", "parameters": parameters}
    return {"type": "function", "function": function}


def with_results(messages, completion, result):
    """The next request's messages, once the client has run the calls."""
    calling = message_of(completion)
    calls = calling["tool_calls"]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": result} for call in calls]
    return [*messages, calling, *results]

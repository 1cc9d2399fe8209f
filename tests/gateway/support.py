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

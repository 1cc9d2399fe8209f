"""Requests to every route that takes JSON, and ways to spoil each of their parts."""

import copy
import json

SURROGATE = "a\ud800"
_NOBODYS = "00000000-0000-0000-0000-000000000000"
_ASKED = {"question": "What is OSQR?", "mode": "quick"}
_WITHIN = {"query": "rent", "document_ids": [_NOBODYS], "within": "vault"}
_ENTRY = {"question": "Where?", "answer": "Here.", "category": "a", "phrasings": ["Where to?"]}


def _tool_call(name, arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": params}


def api_requests(*, answer):
    """(method, path, body), for a superuser who was given this answer."""
    under_api = [
        ("POST", "ask", _ASKED | {"domain": "a", "cache": "use", "conversation_id": None}),
        ("POST", "awareness", _ASKED),
        ("POST", "search", _WITHIN | {"method": "text", "limit": 1}),
        ("POST", "research", _WITHIN | {"max_chunks": 1}),
        ("POST", "cache/lookup", _ASKED | {"domain": "a", "max_age": 1}),
        ("POST", "cache/entries", _ASKED | {"answer": "A.", "domain": "a", "version": "a"}),
        ("POST", f"answers/{answer['id']}/feedback", {"verdict": "accepted", "comment": "a"}),
        ("PATCH", f"conversations/{answer['conversation_id']}", {"title": "a"}),
        ("POST", "documents", {"title": "a", "text": "b"}),
        ("POST", "libraries", {"name": "a", "groups": ["a"], "services": ["a"], "sites": ["a"]}),
        ("PUT", "me", {"profile_summary": "a"}),
        ("POST", "me/password", {"current_password": "a", "new_password": "b"}),
        ("POST", "admin/seed-cache", {"entries": [_ENTRY], "dry_run": True}),
    ]
    return [
        *((method, f"/api/v1/{path}", body) for method, path, body in under_api),
        ("POST", "/mcp", _tool_call("lookup", _ASKED)),
    ]


def nested(depth, wrap=lambda inner: [inner]):
    value = "a"
    for _ in range(depth):
        value = wrap(value)
    return value


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def changed(body, path, value):
    whole = inner = copy.deepcopy(body)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return whole


def spoiled(body, values):
    """The body as JSON with each value in each place, and with a lone surrogate in each object."""
    yield json.dumps(body | {SURROGATE: 1})
    for path in places(body):
        yield from (json.dumps(changed(body, path, value)) for value in values)
        there = body
        for key in path:
            there = there[key]
        if isinstance(there, dict):
            yield json.dumps(changed(body, path, there | {SURROGATE: 1}))

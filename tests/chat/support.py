"""Helpers for tests that drive the pipeline over HTTP."""

import itertools
import json
import re

LEASE = "The security deposit for the flat on Mill Lane is 800 euros. Rent is due on the first."
DEPOSIT = "How much is the security deposit for the flat on Mill Lane?"
GENERAL = "Why is the sky blue?"


class FaithfulModel:
    """Repeats the first research note, marker and all; other answers are numbered, so unique."""

    def __init__(self):
        self._numbers = itertools.count(1)

    def __call__(self, asked):
        if asked.tools or asked.json_schema:
            return "No."
        if notes := re.search(r"<research_notes>\n(.+?\[\d+\])", asked.text, re.DOTALL):
            return notes[1]
        return f"General answer number {next(self._numbers)}."


def ask(api, question, **fields):
    response = api.post("/api/v1/ask", {"question": question, **fields})
    assert response.status_code == 200, response.content
    return response.json()


def reply(api, answer, message, **fields):
    return ask(api, message, conversation_id=answer["conversation_id"], **fields)


def accept(api, answer):
    response = api.post(f"/api/v1/offers/{answer['offer']['id']}/accept")
    assert response.status_code == 200, response.content
    return response.json()


def stream(api, question, **fields):
    response = api.post("/api/v1/ask", {"question": question, "stream": True, **fields})
    assert response.status_code == 200, response.content
    body = b"".join(response.streaming_content).decode()
    frames = re.findall(r"^event: (\w+)\ndata: (.*)$", body, flags=re.MULTILINE)
    return [(name, json.loads(data)) for name, data in frames]


def tier(answer):
    return answer["metadata"]["tier"]


def calls(answer):
    return answer["metadata"]["usage"]["model_calls"]


def searched(answer):
    return answer["metadata"]["vault_awareness"]["documents_searched"]


def complain(api, answer, **details):
    url = f"/api/v1/answers/{answer['id']}/feedback"
    response = api.post(url, {"verdict": "wrong", **details})
    assert response.status_code == 200, response.content


def chat(api, *messages, **fields):
    """The last answer of a new conversation."""
    answer = ask(api, messages[0], **fields)
    for message in messages[1:]:
        answer = reply(api, answer, message, **fields)
    return answer

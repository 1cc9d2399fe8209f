import pytest

from apps.providers.types import ChatRequest, Message, Tool
from tests.support.model_server import Say

SEARCH = Tool("search", "Finds passages.", {"type": "object", "properties": {}})
VERDICT = {
    "type": "object",
    "properties": {"verdict": {"enum": ["yes", "no"]}},
    "required": ["verdict"],
    "additionalProperties": False,
}


def asking(*later, **options):
    return ChatRequest("Be brief.", [Message("user", "Why?"), *later], **options)


def streamed(chat, request, run):
    """The pieces and the reply."""
    pieces, stream = [], chat.stream(request, run)
    while True:
        try:
            pieces.append(next(stream))
        except StopIteration as finished:
            return pieces, finished.value


def by_stream(chat, request, run):
    return streamed(chat, request, run)[1]


def at_once(chat, request, run):
    return chat.complete(request, run)


both_ways = pytest.mark.parametrize("ask", [at_once, by_stream])


def refusing(is_refused, message, *, status=400):
    """A handler that turns down the bodies that `is_refused` picks."""
    return lambda asked: Say(status=status, error=message) if is_refused(asked.body) else None

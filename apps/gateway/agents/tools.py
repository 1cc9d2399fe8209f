"""What an agent can do. Each tool is an API route's own code, bound to the key's user."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from apps.accounts.models import User
from apps.chat.api.cache import look_up
from apps.core.modes import Mode
from apps.escalation.api import check_awareness
from apps.retrieval.api import SOURCES, run_research

_TEXT = {"type": "string"}


@dataclass(frozen=True)
class AgentTool:
    description: str
    required: dict[str, Any]
    optional: dict[str, Any]
    call: Callable[[User, Any], Any]

    @property
    def input_schema(self) -> dict[str, Any]:
        properties = self.required | self.optional
        return {"type": "object", "properties": properties, "required": list(self.required)}


TOOLS = {
    "lookup": AgentTool(
        "Call this before working an answer out. It tries the exact cache, canonical entries, "
        "the similar cache and drafts, in that order. A null hit means: compute it yourself.",
        {"question": _TEXT},
        {"mode": {"type": "string", "enum": Mode.values}, "domain": _TEXT},
        # An agent cannot store an entry, so it has no use for the version.
        lambda user, body: {"hit": look_up(user, body)["hit"]},
    ),
    "awareness": AgentTool(
        "Tells which of the user's documents bear on a question, without reading any of them.",
        {"question": _TEXT},
        {},
        check_awareness,
    ),
    "research": AgentTool(
        "Reads the user's documents and the shared libraries, and returns a cited summary. Get "
        "the user's consent first, unless `within` is `libraries`.",
        {"query": _TEXT},
        {
            "document_ids": {"type": "array", "items": _TEXT},
            "within": {"type": "string", "enum": list(SOURCES)},
            "max_response_tokens": {"type": "integer"},
        },
        run_research,
    ),
}

from typing import Any

from jsonschema import Draft202012Validator

from apps.providers.json_text import json_object
from apps.providers.run import Run
from apps.providers.types import ChatModel, ChatRequest, Stop


def ask_json(model: ChatModel, request: ChatRequest, run: Run) -> dict[str, Any] | None:
    """None for prose, a refusal, a cut-off reply, or JSON that does not fit the schema."""
    reply = model.complete(request, run)
    value = json_object(reply.text) if reply.stop is Stop.COMPLETE else None
    fits = value is not None and Draft202012Validator(request.json_schema or {}).is_valid(value)
    return value if fits else None

"""JSON that a model wrote."""

import json
import re
from dataclasses import replace
from typing import Any

from jsonschema import Draft202012Validator

from apps.core.text import clean
from apps.providers.run import Run
from apps.providers.types import ChatModel, ChatRequest, Stop

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def ask_json(model: ChatModel, request: ChatRequest, run: Run) -> dict[str, Any] | None:
    """One of our own small calls, made with the least thinking that the model allows.

    None for prose, a refusal, a cut-off reply, or JSON that does not fit the schema.
    """
    reply = model.complete(replace(request, effort=request.effort or "none", is_internal=True), run)
    value = json_object(reply.text) if reply.stop is Stop.COMPLETE else None
    fits = value is not None and Draft202012Validator(request.json_schema or {}).is_valid(value)
    return value if fits else None


def json_object(written: object) -> dict[str, Any] | None:
    """The object that a model wrote, bare or in a code fence, or None for anything else."""
    try:
        value = _cleaned(_parse(written) if isinstance(written, str) else written)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1].strip() if fenced else text


def _parse(text: str) -> Any:
    return json.loads(unfenced(text), parse_constant=_refuse, strict=False)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value

"""How deep a client's JSON may go. Validators, SDKs and `json` itself all walk it by recursion."""

import json
from typing import Any

from apps.core.errors import Invalid

DEEPEST = 100


def load_json(text: str | bytes, *, subject: str, field: str | None = None, **options: Any) -> Any:
    """`json.loads`, which also refuses what is nested past the limit."""
    try:
        value = json.loads(text, **options)
    except RecursionError:
        raise _too_deep(subject, field) from None
    if _count_openings(text) > DEEPEST and _is_too_deep(value):
        raise _too_deep(subject, field)
    return value


def _count_openings(text: str | bytes) -> int:
    if isinstance(text, bytes):
        return text.count(b"[") + text.count(b"{")
    return text.count("[") + text.count("{")


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inside for item in items if isinstance(item, (dict, list))]
    return bool(level)


def _too_deep(subject: str, field: str | None) -> Invalid:
    message = f"{subject} is nested too deeply; the limit is {DEEPEST} levels."
    return Invalid(message, code="too_deep", field=field)

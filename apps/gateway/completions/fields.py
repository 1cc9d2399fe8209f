"""Typed reads of a request's JSON, whose errors name the field."""

from collections.abc import Mapping
from typing import Any

from apps.core.errors import Invalid
from apps.providers.structured import json_object

Json = dict[str, Any]

_KINDS = {bool: "true or false", int: "a whole number", dict: "an object", str: "a string"}


def clean_body(given: Any) -> Json:
    """Without the characters that can be neither stored nor sent on."""
    body = json_object(given) if isinstance(given, dict) else None
    if body is None:
        raise Invalid("The body must be a JSON object.")
    return body


def optional(body: Json, name: str, kind: type, *, within: str = "") -> Any:
    value = body.get(name)
    if value is not None and type(value) is not kind:
        raise Invalid(f"`{name}` must be {_KINDS[kind]}.", field=within or name)
    return value


def objects(body: Json, name: str, *, within: str = "") -> list[Json]:
    given = [] if body.get(name) is None else body[name]
    if not isinstance(given, list) or not all(isinstance(item, dict) for item in given):
        raise Invalid(f"`{name}` must be a list of objects.", field=within or name)
    return given


def refuse_unsupported(body: Json, harmless: Mapping[str, tuple[Any, ...]]) -> None:
    """`harmless` gives each unsupported field the values that ask for nothing."""
    for name, values in harmless.items():
        if body.get(name) not in (None, *values):
            raise Invalid(f"`{name}` is not supported.", code="unsupported_parameter", field=name)

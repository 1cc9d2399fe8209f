"""Which JSON Schemas a vendor can enforce as they are meant."""

from collections.abc import Iterator
from typing import Any

from apps.providers.chat.dialect import Json

_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
_SCHEMAS = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties")
_TYPING = {"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"}


def for_anthropic(schema: Json) -> Json | None:
    """None if it has an untyped field, or a map: the SDK closes every object, which empties it."""
    from anthropic import transform_schema

    try:
        return None if any(map(_is_a_map, _parts(schema))) else transform_schema(schema)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def for_openai(schema: Json) -> Json:
    """Strict mode takes only typed fields, in objects that require them all and allow no other."""
    try:
        is_strict = all(map(_is_closed, _parts(schema)))
    except (TypeError, RecursionError):
        is_strict = False
    return {"name": "reply", "schema": schema, "strict": is_strict}


def _parts(node: Any) -> Iterator[Json]:
    if isinstance(node, list):
        for item in node:
            yield from _parts(item)
    elif isinstance(node, dict):
        yield node
        named = [node[word] for word in _SCHEMAS_BY_NAME if isinstance(node.get(word), dict)]
        yield from _parts([list(schemas.values()) for schemas in named])
        yield from _parts([node.get(word) for word in _SCHEMAS])


def _is_object(node: Json) -> bool:
    kind = node.get("type")
    return "object" in kind if isinstance(kind, list) else kind == "object"


def _is_a_map(node: Json) -> bool:
    others = node.get("additionalProperties", not node.get("properties"))
    return _is_object(node) and (others is not False or "patternProperties" in node)


def _is_closed(node: Json) -> bool:
    if not _is_object(node):
        return bool(_TYPING & node.keys())
    requires_all = set(node.get("required", ())) == set(node.get("properties", ()))
    return requires_all and node.get("additionalProperties") is False

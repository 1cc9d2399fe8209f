"""Reads the tools that a client offers, and its say in their use."""

from collections.abc import Sequence
from typing import Any

from apps.chat.client_tools import ClientTools
from apps.core.errors import Invalid
from apps.gateway.completions.fields import Json, objects, optional
from apps.providers.types import Message, Tool

_MOST_TOOLS = 128
_NO_PARAMETERS = {"type": "object", "properties": {}}


def read_tools(body: Json, steps: Sequence[Message], earlier: Sequence[Message]) -> ClientTools:
    offered = _offered(objects(body, "tools"))
    choice, forced = _choice(body.get("tool_choice"), [tool.name for tool in offered])
    has_called = any(message.tool_calls for message in (*earlier, *steps))
    if not offered or (choice == "none" and not has_called):
        return ClientTools(steps=tuple(steps))
    one_at_a_time = optional(body, "parallel_tool_calls", bool) is False
    return ClientTools(offered, choice, forced, tuple(steps), one_at_a_time)


def _offered(given: list[Json]) -> tuple[Tool, ...]:
    if len(given) > _MOST_TOOLS:
        message = f"There are {len(given):,} tools; the limit is {_MOST_TOOLS}."
        raise Invalid(message, code="too_long", field="tools")
    tools = tuple(map(_tool, given))
    if len({tool.name for tool in tools}) < len(tools):
        raise Invalid("Each tool must have a name of its own.", field="tools")
    return tools


def _tool(given: Json) -> Tool:
    if given.get("type") != "function":
        message = "Only tools of the type `function` are supported."
        raise Invalid(message, code="unsupported_value", field="tools")
    function = optional(given, "function", dict, within="tools") or {}
    name = optional(function, "name", str, within="tools")
    description = optional(function, "description", str, within="tools") or ""
    parameters = optional(function, "parameters", dict, within="tools") or _NO_PARAMETERS
    if not name:
        raise Invalid("A tool needs a name.", field="tools")
    return Tool(name, description, parameters)


def _choice(given: Any, names: list[str]) -> tuple[str, str]:
    match given:
        case None | "auto" | "none":
            return given or "auto", ""
        case "required" if names:
            return "required", ""
        case {"type": "function", "function": {"name": str(name)}} if name in names:
            return "required", name
    message = "`tool_choice` must be auto, none or, with `tools`, required or one of them."
    raise Invalid(message, field="tool_choice")

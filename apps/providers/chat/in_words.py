"""Asks in the prompt for what a server cannot be made to enforce."""

import json
from dataclasses import replace

from apps.core.prompts import render
from apps.providers.types import ChatRequest


def with_schema(request: ChatRequest) -> ChatRequest:
    if not request.json_schema or request.explains_schema:
        return request
    schema = json.dumps(request.json_schema)
    tail = render("providers/json_reply", system=request.system_tail, schema=schema)
    return replace(request, system_tail=tail)


def with_tool_choice(request: ChatRequest) -> ChatRequest:
    if not request.must_call_a_tool:
        return request
    # Vendors may refuse a history that holds calls to undeclared tools.
    called = {call.name for message in request.messages for call in message.tool_calls}
    needed = {request.forced_tool, *called}
    tools = [tool for tool in request.tools if tool.name in needed or not request.forced_tool]
    tail = render("providers/call_tool", system=request.system_tail, name=request.forced_tool)
    return replace(request, system_tail=tail, tools=tools)

"""Serves one MCP request on the official SDK. There is no session, so any process can take it."""

import asyncio
import json
from collections.abc import Mapping, MutableMapping
from typing import Any

from asgiref.sync import sync_to_async
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from apps.accounts.models import User
from apps.core.api.error_responses import as_app_error
from apps.core.errors import NotFound
from apps.gateway.agents.tools import TOOLS


async def serve(user: User, headers: Mapping[str, str], body: bytes) -> HttpResponse:
    """The SDK speaks ASGI, so this plays the ASGI server for the length of one request."""
    response = HttpResponse()
    inbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    inbox.put_nowait({"type": "http.request", "body": body})

    async def send(message: MutableMapping[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode()
        response.write(message.get("body", b""))

    raw = [(name.lower().encode(), value.encode("latin-1")) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b"", "headers": raw}
    manager = StreamableHTTPSessionManager(_server(user), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, inbox.get, send)
    return response


def _server(user: User) -> Server[Any]:
    async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await sync_to_async(_call)(user, params.name, params.arguments or {})

    return Server("depthaware", on_list_tools=_list_tools, on_call_tool=call_tool)


async def _list_tools(_: Any, params: Any) -> types.ListToolsResult:
    read_only = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tools = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.input_schema,
            annotations=read_only,
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


def _call(user: User, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        if name not in TOOLS:
            raise NotFound(f"The tools are: {', '.join(TOOLS)}.")
        return _result(TOOLS[name].call(user, arguments), is_error=False)
    except Exception as error:
        return _result({"error": as_app_error(error).as_dict()}, is_error=True)


def _result(data: Any, *, is_error: bool) -> types.CallToolResult:
    text = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=json.loads(text),
        is_error=is_error,
    )

"""SDK clients that another thread can interrupt.

Closing an HTTP client does not wake a thread that is blocked reading from it; shutting its socket
down does. So each call has a client to itself, which remembers the socket that it opened.
"""

import os
import socket
import ssl
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from apps.providers.remote.servers import Server

if TYPE_CHECKING:
    import httpx2

_MOST_IDLE = 16
_KEEP_ALIVE_SECONDS = 30
_NEUTRAL_HEADERS = {
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",
}

_idle: dict[Server, deque["InterruptibleClient"]] = {}
os.register_at_fork(after_in_child=_idle.clear)


class InterruptibleClient:
    def __init__(self, server: Server) -> None:
        import httpx2

        self.is_interrupted = False
        self._server = server
        self._socket: socket.socket | None = None
        http = httpx2.Client(
            verify=_certificates(),
            trust_env=not server.is_loopback,
            limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            event_hooks={"request": [self._prepare]},
        )
        self.sdk: Any = _sdk_client(server, http)

    def interrupt(self) -> None:
        self.is_interrupted = True
        if self._socket is not None:
            with suppress(OSError):
                # The plain method leaves a TLS socket's state to the thread that is reading it.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _prepare(self, request: "httpx2.Request") -> None:
        request.extensions["trace"] = self._watch
        if self._server.vendor == "compatible":
            # The SDK adds OpenAI credentials from the environment; none may leave for this server.
            for name in set(request.headers) - _NEUTRAL_HEADERS:
                del request.headers[name]
            if self._server.key:
                request.headers["authorization"] = f"Bearer {self._server.key}"

    def _watch(self, event: str, facts: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = facts["return_value"].get_extra_info("socket")
            if self.is_interrupted:
                self.interrupt()


@contextmanager
def borrow(server: Server) -> Iterator[InterruptibleClient]:
    """A client whose call went well is kept, which saves the next call a handshake."""
    idle = _idle.setdefault(server, deque())
    try:
        client = idle.pop()
    except IndexError:
        client = InterruptibleClient(server)
    is_reusable = False
    try:
        yield client
        is_reusable = not client.is_interrupted and len(idle) < _MOST_IDLE
    finally:
        if is_reusable:
            idle.append(client)
        else:
            client.sdk.close()


def plain_stream(server: Server) -> Any:
    """The SDK's stream type for events as dicts. Building a model for each word is dear."""
    if server.vendor == "anthropic":
        import anthropic

        return anthropic.Stream[object]
    import openai

    return openai.Stream[object]


@cache
def _certificates() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _sdk_client(server: Server, http: "httpx2.Client") -> Any:
    # Each SDK takes most of a second to import, so only the one in use is loaded.
    options: dict[str, Any] = {"base_url": server.url, "http_client": http, "max_retries": 0}
    if server.vendor == "anthropic":
        from anthropic import Anthropic

        return Anthropic(api_key=server.key, **options)
    from openai import OpenAI

    return OpenAI(api_key=server.key or "none", **options)

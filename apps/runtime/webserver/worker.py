"""gunicorn's threaded worker, which by itself would wait for a client for ever."""

import errno
import json
from collections.abc import Hashable
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NoReturn

from django.conf import settings
from django.http import HttpRequest, parse_cookie
from gunicorn.workers.gthread import ThreadWorker

from apps.accounts.addresses import client_network
from apps.core.errors import AppError
from apps.runtime.webserver.client_socket import ClientSocket
from apps.runtime.webserver.waiting_room import WaitingRoom


class Worker(ThreadWorker):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._room = WaitingRoom(max(1, self.cfg.threads * 3 // 4))

    def handle(self, conn: Any) -> Any:
        """A busy connection stays on its thread, which spares two handovers a request."""
        if not isinstance(conn.sock, ClientSocket):
            conn.sock = ClientSocket(conn.sock, self._room)
        while True:
            outcome = self._handle_one(conn)
            has_threads_to_spare = self.alive and self.nr_conns <= self.cfg.threads // 4
            if not (outcome is True and has_threads_to_spare and conn.sock.speaks_at_once()):
                return outcome

    def _handle_one(self, conn: Any) -> Any:
        """Reads one request's headers, and calls `handle_request`. True keeps the connection."""
        client = conn.sock
        client.expect(
            party=lambda: _party(conn.client[0], []),
            on_giving_up=lambda refusal: _refuse_unread(client, refusal),
        )
        try:
            return super().handle(conn)
        finally:
            client.stop_waiting()

    def handle_request(self, req: Any, conn: Any) -> Any:
        conn.sock.expect(
            party=lambda: _party(conn.client[0], req.headers),
            on_giving_up=lambda _: req.force_close(),
        )
        with conn.sock.joining_head_and_body():
            return super().handle_request(req, conn)


def _party(address: str, headers: list[tuple[str, str]]) -> Hashable:
    """Whom a request claims to be from. One who invents names can fill the room, but no more."""
    sent, request = dict(headers), HttpRequest()
    if key := sent.get("AUTHORIZATION"):
        return key, sent.get("X-ON-BEHALF-OF") or sent.get("X-OPENWEBUI-USER-ID")
    if session := parse_cookie(sent.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME):
        return session
    request.META = {"REMOTE_ADDR": address, "HTTP_X_FORWARDED_FOR": sent.get("X-FORWARDED-FOR", "")}
    return client_network(request)


def _refuse_unread(client: ClientSocket, refusal: AppError) -> NoReturn:
    """The headers never came whole, so there is no request for Django to answer."""
    body = json.dumps({"error": refusal.as_dict()})
    lines = [
        f"HTTP/1.1 {refusal.status} {HTTPStatus(refusal.status).phrase}",
        *("Connection: close", "Content-Type: application/json", f"Content-Length: {len(body)}"),
    ]
    with suppress(OSError):
        client.send("\r\n".join([*lines, "", body]).encode())
    raise ConnectionResetError(errno.ECONNRESET, refusal.message)

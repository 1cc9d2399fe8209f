"""The one place where the web server waits for a client, and what such a wait may cost.

A wait holds no database connection, has a deadline, and soon needs a place in the waiting room.
"""

import errno
import select
import socket
import struct
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import connection

from apps.core.errors import AppError, LimitReached, RequestTimeout
from apps.runtime.webserver.waiting_room import WaitingRoom

# Each so many bytes win back a second of waiting, so a client at this rate never runs out.
SLOWEST_BYTES_A_SECOND = 256
# Any client may wait this long in all without a place.
_GRACE_SECONDS = 1.0
# The kernel reports room to send only once a third of its buffer is free, so we look ourselves.
_LOOK_SECONDS = 0.5
_MOMENT_MILLISECONDS = 5
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class ClientSocket(socket.socket):
    """Blocks as gunicorn expects, but on our terms. Underneath, it never blocks."""

    def __init__(self, accepted: socket.socket, room: WaitingRoom) -> None:
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        super().setblocking(False)
        self._room = room
        self._place: Hashable | None = None
        self._is_head_next = False
        self._head = b""
        self.stop_waiting()

    def expect(
        self, *, party: Callable[[], Hashable], on_giving_up: Callable[[AppError], None]
    ) -> None:
        """Begin a part of a request. `on_giving_up` hears why a read is about to fail."""
        self._party, self._on_giving_up = party, on_giving_up
        self.allow(settings.CLIENT_SECONDS)

    def allow(self, seconds: float) -> None:
        """How long the client may be silent from now on."""
        self._patience = self._seconds_left = seconds
        self._is_sending = False
        self._moved = 0

    def stop_waiting(self) -> None:
        """Between requests the socket is the main thread's, which must wait for nobody."""
        if self._place is not None:
            self._room.leave(self._place)
        self._place, self._waited = None, 0.0
        self.allow(0)

    def speaks_at_once(self) -> bool:
        """Whether another request follows within a moment, as from a proxy under load."""
        poller = select.poll()
        poller.register(self, select.POLLIN)
        return bool(poller.poll(_MOMENT_MILLISECONDS))

    @contextmanager
    def joining_head_and_body(self) -> Iterator[None]:
        """gunicorn sends a reply's head alone, and the client would be woken twice."""
        self._is_head_next = True
        try:
            yield
        finally:
            self._is_head_next = False
            self._send_whole(b"")

    def setblocking(self, flag: bool, /) -> None:
        pass

    def settimeout(self, value: float | None, /) -> None:
        pass

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        while True:
            try:
                data = super().recv(size, flags)
            except BlockingIOError:
                self._wait_to_receive()
                continue
            if self._patience and not data:
                # Or half of a form would pass for the whole.
                raise ConnectionResetError(errno.ECONNRESET, "the client stopped sending")
            self._moved += len(data)
            return data

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        if self._is_head_next:
            self._head, self._is_head_next = bytes(data), False
        else:
            self._send_whole(data, flags)

    def _send_whole(self, data: Any, flags: int = 0) -> None:
        rest, self._head = memoryview(self._head + data if self._head else data), b""
        while rest:
            try:
                sent = self.send(rest, flags)
            except BlockingIOError:
                self._wait_to_send()
            else:
                self._moved += sent
                rest = rest[sent:]

    def _wait_to_receive(self) -> None:
        if not self._patience:
            raise TimeoutError
        self._send_whole(b"")
        try:
            self._wait(select.POLLIN)
        except AppError as refusal:
            self._on_giving_up(refusal)
            raise

    def _wait_to_send(self) -> None:
        if not self._is_sending:
            # A reader's progress shows only when its system opens the window, in large steps.
            self.allow(2 * settings.CLIENT_SECONDS)
            self._is_sending = True
        try:
            self._wait(select.POLLOUT)
        except AppError as refusal:
            # Or the kernel would keep the unsent megabytes for a reader that has gone quiet.
            with suppress(OSError):
                self.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            raise BrokenPipeError(errno.EPIPE, refusal.message) from None

    def _wait(self, event: int) -> None:
        earned, self._moved = self._moved / SLOWEST_BYTES_A_SECOND, 0
        self._seconds_left = min(self._patience, self._seconds_left + earned)
        if self._seconds_left <= 0:
            raise RequestTimeout(
                f"The request stalled for {self._patience:g} seconds, or came at less than "
                f"{SLOWEST_BYTES_A_SECOND} bytes a second. Send it again."
            )
        if self._waited >= _GRACE_SECONDS and self._place is None:
            self._take_a_place()
        if not connection.in_atomic_block:
            connection.close()
        poller, began = select.poll(), time.monotonic()
        poller.register(self, event)
        poller.poll(1000 * min(self._seconds_left, _LOOK_SECONDS))
        spent = time.monotonic() - began
        self._waited += spent
        self._seconds_left -= spent

    def _take_a_place(self) -> None:
        party = self._party()
        if not self._room.enter(party):
            message = "Too many slow requests are under way. Send fewer at a time."
            raise LimitReached(message, code="too_many_slow_requests", retry_after=5)
        self._place = party

"""Carries the pipeline's events to a slow or vanishing client."""

import contextvars
import json
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.http import StreamingHttpResponse

from apps.chat.events import Event, Started, Steps
from apps.core import sql
from apps.core.api.error_responses import as_app_error
from apps.core.errors import AppError
from apps.providers.run import Cancelled, Run

_HEARTBEAT = ": heartbeat\n\n"

Renderer = Callable[[Event | AppError], Iterable[str]]


def event_stream(events: Steps[None], run: Run, render: Renderer) -> StreamingHttpResponse:
    """A failure before anything was said is raised here, and so gets its real HTTP status."""
    return StreamingHttpResponse(
        _Relay(events, run, render),
        content_type="text/event-stream; charset=utf-8",
        # Proxies must neither buffer nor compress the stream.
        headers={"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"},
    )


def frame(data: Any, event: str = "") -> str:
    name = f"event: {event}\n" if event else ""
    return f"{name}data: {json.dumps(data, cls=DjangoJSONEncoder)}\n\n"


class _Relay:
    """The work runs in a thread of its own, so that heartbeats go on while a model is silent.

    A heartbeat is also how the server learns that the client has gone, and then it calls `close`.
    """

    def __init__(self, events: Steps[None], run: Run, render: Renderer) -> None:
        self._run, self._render = run, render
        self._queue: queue.SimpleQueue[Event | AppError | None] = queue.SimpleQueue()
        sql.release_connection()
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._produce, events), daemon=True).start()
        self._opening = self._wait_for_opening()

    def __iter__(self) -> Iterator[str]:
        for event in self._opening:
            yield from self._render(event)
        while True:
            try:
                item = self._queue.get(timeout=settings.HEARTBEAT_SECONDS)
            except queue.Empty:
                yield _HEARTBEAT
                continue
            if item is None:
                return
            yield from self._render(item)

    def close(self) -> None:
        self._run.cancel()

    def _wait_for_opening(self) -> list[Event]:
        opening: list[Event] = []
        while all(isinstance(event, Started) for event in opening):
            try:
                item = self._queue.get(timeout=settings.HEARTBEAT_SECONDS)
            except queue.Empty:
                break
            if isinstance(item, AppError):
                raise item
            if item is None:
                self._queue.put(None)
                break
            opening.append(item)
        return opening

    def _produce(self, events: Steps[None]) -> None:
        try:
            with closing(events):
                for event in events:
                    self._run.raise_if_cancelled()
                    self._queue.put(event)
        except Cancelled:
            pass
        except Exception as error:
            self._queue.put(as_app_error(error))
        finally:
            connection.close()
            self._queue.put(None)

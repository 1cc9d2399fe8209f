import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from django.conf import settings

from apps.core.text import clean, estimate_tokens
from apps.providers.chat.dialect import Dialect, Json
from apps.providers.remote import clients, outages
from apps.providers.remote.call import Call
from apps.providers.remote.servers import Server
from apps.providers.run import Run, Usage
from apps.providers.types import ChatRequest, ModelError, Reply


class RemoteModel:
    """What every vendor shares: one deadline, retries before any output, usage and the trace."""

    def __init__(self, model_id: str, server: Server, dialect: Dialect) -> None:
        self.id = model_id
        self._name = model_id.partition(":")[2]
        self._server = server
        self._dialect = dialect
        # Loading the SDK takes about a second, which must not count against a call's deadline.
        with clients.borrow(server) as client:
            dialect.endpoint(client.sdk)

    def stream(self, request: ChatRequest, run: Run) -> Generator[str, None, Reply]:
        return self._accounted(request, run, stream=True)

    def complete(self, request: ChatRequest, run: Run) -> Reply:
        pieces = self._accounted(request, run, stream=False)
        while True:
            try:
                next(pieces)
            except StopIteration as finished:
                reply: Reply = finished.value
                return reply

    def _accounted(
        self, request: ChatRequest, run: Run, *, stream: bool
    ) -> Generator[str, None, Reply]:
        seconds = request.deadline_seconds
        call = Call(
            self.id, self._server, settings.MODEL_SECONDS if seconds is None else seconds, run
        )
        started = time.perf_counter()
        shown: list[str] = []
        outcome, usage = "cancelled", None
        try:
            reply = yield from self._retried(call, request, shown, stream=stream)
            outcome, usage = reply.stop.value, _counted(request, reply)
            outages.record_success(self.id)
            return replace(reply, usage=usage)
        except ModelError as error:
            outcome = error.code
            outages.record_failure(self.id, error)
            raise
        finally:
            # A reply that broke off was paid for all the same.
            usage = usage or (_estimate(request, "".join(shown)) if shown else Usage())
            run.charge(self.id, usage)
            ms = round((time.perf_counter() - started) * 1000)
            facts = {"ms": ms, "retries": call.retries, "tokens": usage.tokens}
            run.note("model_call", model=self.id, outcome=outcome, **facts)

    def _retried(
        self, call: Call, request: ChatRequest, shown: list[str], *, stream: bool
    ) -> Generator[str, None, Reply]:
        amended = None
        while True:
            body = amended or self._dialect.body(request, stream=stream)
            try:
                with call.attempt() as client:
                    return (yield from self._exchange(client, body, shown, stream=stream))
            except ModelError as error:
                if shown:
                    raise
                amended = self._dialect.amend(body, error)
                if amended is None:
                    call.wait_to_retry(error)

    def _exchange(
        self, client: Any, body: Json, shown: list[str], *, stream: bool
    ) -> Generator[str, None, Reply]:
        """Adds what it yields to `shown`. The pieces always add up to the reply's text."""
        with closing(self._response(client, body)) as pieces:
            while True:
                try:
                    piece = clean(next(pieces))
                except StopIteration as finished:
                    reply = self._dialect.read(finished.value)
                    break
                if piece and stream:
                    shown.append(piece)
                    yield piece
        text, streamed = clean(reply.text), "".join(shown)
        rest = text.removeprefix(streamed) if text.startswith(streamed) else ""
        if rest:
            yield rest
        return replace(reply, message=replace(reply.message, content=streamed + rest))

    def _response(self, client: Any, body: Json) -> Generator[str, None, Json]:
        create = self._dialect.endpoint(client).with_streaming_response.create
        with create(model=self._name, **body) as response:
            # Simple servers answer in one piece when asked to stream.
            if not body.get("stream") or "json" in response.headers.get("content-type", ""):
                return dict(response.json())
            events = iter(response.parse(to=clients.plain_stream(self._server)))
            whole = yield from self._dialect.gather(events)
        if whole is None:
            raise ModelError(f"The reply of {self.id} broke off.", code="model_interrupted")
        return whole


def _counted(request: ChatRequest, reply: Reply) -> Usage:
    if reply.usage.tokens:
        return replace(reply.usage, model_calls=1)
    calls = "".join(f"{call.name}{call.arguments}" for call in reply.message.tool_calls)
    return _estimate(request, reply.text + calls)


def _estimate(request: ChatRequest, written: str) -> Usage:
    read = request.whole_system + "".join(message.content for message in request.messages)
    return Usage(estimate_tokens(read), estimate_tokens(written), model_calls=1)

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from django.conf import settings

from apps.core.text import clean
from apps.providers.chat import kept_blocks
from apps.providers.chat.dialect import Dialect, Json
from apps.providers.chat.ending import Ending
from apps.providers.chat.options import Option, Options
from apps.providers.chat.usage import completed
from apps.providers.remote import clients, outages
from apps.providers.remote.call import Call
from apps.providers.remote.servers import Server
from apps.providers.run import Run, Usage
from apps.providers.types import ChatRequest, Message, ModelError, ModelRejected, Reply, Stop


class RemoteModel:
    """What every vendor shares: one deadline, retries before any output, usage and the trace."""

    def __init__(self, model_id: str, server: Server, dialect: Dialect) -> None:
        self.id = model_id
        self._name = model_id.partition(":")[2]
        self._server = server
        self._dialect = dialect
        self._lacking: frozenset[Option] = frozenset()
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
        if request.forced_tool and all(tool.name != request.forced_tool for tool in request.tools):
            raise ModelRejected("The forced tool is not among the request's tools.")
        seconds = request.deadline_seconds
        call = Call(
            self.id, self._server, settings.MODEL_SECONDS if seconds is None else seconds, run
        )
        started = time.perf_counter()
        shown: list[str] = []
        outcome, usage, was_wanted = "cancelled", None, not run.is_cancelled
        try:
            reply = yield from self._with_room(call, request, shown, stream=stream)
            outcome, usage = reply.stop.value, reply.usage
            kept_blocks.keep(self.id, request, reply.message)
            outages.record_success(self.id)
            streamed = "".join(shown)
            if reply.text.startswith(streamed) and (rest := reply.text.removeprefix(streamed)):
                yield rest
            return reply
        except ModelError as error:
            outcome = error.code
            outages.record_failure(self.id, error)
            raise
        finally:
            # A reply that broke off, or that we hung up on, was paid for all the same.
            is_paid = shown or (outcome == "cancelled" and was_wanted)
            written = Message("assistant", "".join(shown))
            usage = usage or (completed(Usage(), request, written) if is_paid else Usage())
            run.charge(self.id, usage)
            ms = round((time.perf_counter() - started) * 1000)
            facts = {"ms": ms, "retries": call.retries, "tokens": usage.tokens}
            run.note("model_call", model=self.id, outcome=outcome, **facts)

    def _with_room(
        self, call: Call, request: ChatRequest, shown: list[str], *, stream: bool
    ) -> Generator[str, None, Reply]:
        """A model that proves to think, and ran out of tokens doing so, is asked again."""
        had_room = self._dialect.thinks
        reply = yield from self._retried(call, request, shown, stream=stream)
        if had_room or shown or not self._dialect.thinks or reply.stop is not Stop.CUT_OFF:
            return reply
        again = yield from self._retried(call, request, shown, stream=stream)
        return replace(again, usage=reply.usage + again.usage)

    def _retried(
        self, call: Call, request: ChatRequest, shown: list[str], *, stream: bool
    ) -> Generator[str, None, Reply]:
        options = Options(self._lacking)
        restored = kept_blocks.restored(self.id, request)
        while True:
            uses_kept = restored is not request and options.allow(kept_blocks.OPTION)
            body = self._dialect.body(restored if uses_kept else request, options, stream=stream)
            try:
                with call.attempt() as client:
                    reply = yield from self._exchange(client, request, body, shown, stream=stream)
            except ModelError as error:
                if shown:
                    raise
                if not self._dialect.amend(body, options, error):
                    call.wait_to_retry(error)
            else:
                self._lacking |= options.lacking
                return reply

    def _exchange(
        self, client: Any, request: ChatRequest, body: Json, shown: list[str], *, stream: bool
    ) -> Generator[str, None, Reply]:
        """Adds what it yields to `shown`, and hangs up once the reply has reached its end."""
        ending = Ending(request)
        with closing(self._response(client, request, body)) as pieces:
            while not ending.is_reached:
                try:
                    piece = ending.feed(clean(next(pieces)))
                except StopIteration as finished:
                    reply = self._dialect.read(finished.value, request)
                    break
                if piece and stream:
                    shown.append(piece)
                    yield piece
            else:
                reply = ending.so_far()
        message = replace(reply.message, content=clean(reply.text))
        usage = completed(reply.usage, request, message)
        return ending.apply(replace(reply, message=message, usage=usage))

    def _response(
        self, client: Any, request: ChatRequest, body: Json
    ) -> Generator[str, None, Json]:
        create = self._dialect.endpoint(client).with_streaming_response.create
        with create(model=self._name, **body) as response:
            # Simple servers answer in one piece when asked to stream.
            if not body.get("stream") or "json" in response.headers.get("content-type", ""):
                return dict(response.json())
            events = iter(response.parse(to=clients.plain_stream(self._server)))
            whole = yield from self._dialect.gather(events, request)
        if whole is None:
            raise ModelError(f"The reply of {self.id} broke off.", code="model_interrupted")
        return whole

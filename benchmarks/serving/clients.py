"""Clients that keep their connection open, and the loads that they put on a server."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from itertools import cycle
from typing import Any

from benchmarks.serving import model

ASK, COMPLETIONS = "/api/v1/ask", "/v1/chat/completions"
MODEL = "thoughtful"


@dataclass(frozen=True)
class Route:
    port: int
    path: str
    key: str

    def body(self, question: str) -> dict[str, Any]:
        if self.path == ASK:
            return {"question": question}
        return {"model": MODEL, "messages": [{"role": "user", "content": question}]}


class Client(HTTPConnection):
    def __init__(self, route: Route) -> None:
        super().__init__("127.0.0.1", route.port, timeout=60)
        self.route = route

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def post(self, body: dict[str, Any]) -> None:
        headers = {"Authorization": f"Bearer {self.route.key}", "Content-Type": "application/json"}
        self.request("POST", self.route.path, json.dumps(body).encode(), headers)

    def response(self) -> HTTPResponse:
        response = self.getresponse()
        if response.status >= 300:
            raise RuntimeError(f"{self.route.path} gave {response.status}: {response.read()!r}")
        return response

    def miss(self, question: str) -> float | None:
        """Seconds until the answering model was called, or None if it was not."""
        return self._ask(question)[1]

    def hit(self, question: str) -> float:
        """Seconds until the whole answer was read."""
        seconds, until_model = self._ask(question)
        if until_model is not None:
            raise RuntimeError(f"{self.route.path} called the model for a cached question.")
        return seconds

    def _ask(self, question: str) -> tuple[float, float | None]:
        started = time.monotonic()
        self.post(self.route.body(question))
        content = self.response().read()
        seconds = time.monotonic() - started
        called_at = model.called_at(content) or started
        return seconds, called_at - started if called_at > started else None


@dataclass(frozen=True)
class Case:
    """Questions whose answers are cached."""

    route: Route
    questions: Sequence[str]

    @contextmanager
    def hits(self) -> Iterator[Callable[[], float]]:
        """Asks each question first, since a cache in memory belongs to one server process."""
        with Client(self.route) as client:
            for question in self.questions:
                client.miss(question)
            questions = cycle(self.questions)
            yield lambda: client.hit(next(questions))


def hits_a_second(case: Case, *, clients: int, seconds: float) -> float:
    with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        # Connected at the same moment, as a load generator does it.
        hits = list(pool.map(lambda _: stack.enter_context(case.hits()), range(clients)))
        started = time.monotonic()
        count = sum(pool.map(lambda hit: _repeat(hit, until=started + seconds), hits))
        return count / (time.monotonic() - started)


def _repeat(action: Callable[[], object], *, until: float) -> int:
    count = 0
    while time.monotonic() < until:
        action()
        count += 1
    return count


@contextmanager
def slow_answers(route: Route, questions: Sequence[str]) -> Iterator[None]:
    """All of them are streaming throughout the block. Their words wait in the sockets' buffers."""
    first_ends_at = time.monotonic() + model.SLOW_WORDS / model.WORDS_A_SECOND
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(route)) for _ in questions]
        for client, question in zip(clients, questions, strict=True):
            body = route.body(question)
            body["messages"].insert(0, {"role": "system", "content": model.SLOWLY})
            client.post({**body, "stream": True})
        responses = [client.response() for client in clients]
        yield
        if time.monotonic() > first_ends_at:
            raise RuntimeError("The slow answers ended before the measurement did.")
        if not all(model.LAST_WORD.encode() in each.read() for each in responses):
            raise RuntimeError("A slow answer was not streamed to its end.")

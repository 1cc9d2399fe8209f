from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from django.conf import settings

from apps.providers.run import Usage
from apps.providers.types import ChatRequest, Message, ModelError, Reply, Stop, ToolCall

Json = dict[str, Any]


class Dialect(ABC):
    """One vendor's API, as translations to and from its JSON."""

    @abstractmethod
    def endpoint(self, client: Any) -> Any:
        """The SDK resource whose `create` takes the body."""

    @abstractmethod
    def body(self, request: ChatRequest, *, stream: bool) -> Json: ...

    @abstractmethod
    def gather(self, events: Iterable[Json]) -> Generator[str, None, Json | None]:
        """Yields the text, and returns what an unstreamed call would, or None if it broke off."""

    @abstractmethod
    def read(self, response: Json) -> Reply: ...

    def amend(self, body: Json, error: ModelError) -> Json | None:
        """A plainer body that a server which refused this one may take."""
        return None


def reply_tokens(request: ChatRequest, *, thinks: bool = True) -> int:
    visible = settings.MAX_REPLY_TOKENS if request.max_tokens is None else request.max_tokens
    return int(visible + settings.THINKING_TOKENS * thinks)


def make_reply(
    text: str, stop: Stop, calls: Sequence[ToolCall], usage: Usage, blocks: Sequence[Json] = ()
) -> Reply:
    if stop in {Stop.CUT_OFF, Stop.REFUSED}:
        # The calls of a reply that did not finish may be half written, and must not run.
        return Reply(Message("assistant", text), stop, usage)
    message = Message("assistant", text, tuple(calls), vendor_blocks=tuple(blocks))
    return Reply(message, Stop.TOOL_USE if calls else stop, usage)


def usage_of(response: Json, inputs: Sequence[str], output: str) -> Usage:
    counts = response.get("usage") or {}
    return Usage(sum(int(counts.get(name) or 0) for name in inputs), int(counts.get(output) or 0))

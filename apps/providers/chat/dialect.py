from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from django.conf import settings

from apps.providers.chat.options import Options
from apps.providers.run import Usage
from apps.providers.types import ChatRequest, Message, ModelError, Reply, Stop, ToolCall

Json = dict[str, Any]


class Dialect(ABC):
    """One vendor's API, as translations to and from its JSON."""

    # Whether a call is given room for thinking, on top of its reply.
    thinks = True

    @abstractmethod
    def endpoint(self, client: Any) -> Any:
        """The SDK resource whose `create` takes the body."""

    @abstractmethod
    def body(self, request: ChatRequest, options: Options, *, stream: bool) -> Json: ...

    @abstractmethod
    def gather(
        self, events: Iterable[Json], request: ChatRequest
    ) -> Generator[str, None, Json | None]:
        """Yields the text, and returns what an unstreamed call would, or None if it broke off."""

    @abstractmethod
    def read(self, response: Json, request: ChatRequest) -> Reply: ...

    def amend(self, body: Json, options: Options, error: ModelError) -> bool:
        """Gives up an option, if a server that refused this body may take a plainer one."""
        return options.give_up_named(error)


def reply_tokens(request: ChatRequest, *, thinks: bool = True) -> int:
    visible = settings.MAX_REPLY_TOKENS if request.max_tokens is None else request.max_tokens
    return int(visible + settings.THINKING_TOKENS * thinks)


def present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def make_reply(
    text: str,
    stop: Stop,
    calls: Sequence[ToolCall],
    usage: Usage,
    *,
    thinking_tokens: int | None,
    blocks: Sequence[Json] = (),
) -> Reply:
    """`thinking_tokens` is None if the model thought, and the vendor does not say how much."""
    is_text_counted = thinking_tokens is not None and usage.output_tokens and not calls
    text_tokens = max(0, usage.output_tokens - (thinking_tokens or 0)) if is_text_counted else None
    if stop in {Stop.CUT_OFF, Stop.REFUSED}:
        # The calls of a reply that did not finish may be half written, and must not run.
        return Reply(Message("assistant", text), stop, usage, text_tokens)
    message = Message("assistant", text, tuple(calls), vendor_blocks=tuple(blocks))
    return Reply(message, Stop.TOOL_USE if calls else stop, usage, text_tokens)

"""What the rest of the product knows of models, whoever makes them."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol

from apps.core.errors import AppError
from apps.core.vectors import Matrix
from apps.providers.run import Run, Usage


class ModelError(AppError):
    """A chat model or an embedder failed. `is_permanent` says that trying again will not help."""

    status = 502
    code = "model_error"
    is_permanent = False


class ModelTimeout(ModelError):
    status = 504
    code = "model_timeout"


class ModelRejected(ModelError):
    """The key, the model's name or the request itself was turned down."""

    code = "model_rejected"
    is_permanent = True


class ToolsUnsupported(ModelRejected):
    """The same request without tools may well succeed."""

    code = "tools_unsupported"


class EmbedderUnavailable(ModelError):
    status = 503
    code = "embedder_unavailable"


class Stop(StrEnum):
    COMPLETE = "complete"
    TOOL_USE = "tool_use"
    CUT_OFF = "cut_off"
    REFUSED = "refused"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # None when the model wrote something that is not a JSON object.
    arguments: dict[str, Any] | None


@dataclass(frozen=True)
class Image:
    # A data: or an https: URL. The vendor fetches the latter; we never do.
    url: str


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str
    tool_calls: Sequence[ToolCall] = ()
    tool_call_id: str = ""
    # The vendor's own blocks, thinking included, which a tool loop must hand back whole.
    vendor_blocks: Sequence[Any] = ()
    # On a user's message only.
    images: Sequence[Image] = ()


@dataclass(frozen=True)
class ChatRequest:
    # The part of the system prompt that many requests share, which the vendor is asked to cache.
    system: str
    messages: Sequence[Message]
    # The visible reply is cut off here; adapters add room for thinking. None is the default room.
    max_tokens: int | None = None
    # For the whole call, retries included. None is the configured default.
    deadline_seconds: float | None = None
    tools: Sequence[Tool] = ()
    json_schema: dict[str, Any] | None = None
    # The rest of the system prompt, which varies by question.
    system_tail: str = ""
    # "auto", "none" or "required". A forced tool is required whatever this says.
    tool_choice: str = "auto"
    forced_tool: str = ""
    # The visible reply ends before the first of these, and counts as complete.
    stop: Sequence[str] = ()
    # How hard to think, from "none" to "max". Empty is the setting for answers.
    effort: str = ""
    # A step of our own, which no client reads: `max_tokens` then only bounds its cost.
    is_internal: bool = False
    # The prompt spells out the JSON that it wants, so the schema need not be put in words too.
    explains_schema: bool = False

    @property
    def must_call_a_tool(self) -> bool:
        return bool(self.tools and (self.forced_tool or self.tool_choice == "required"))

    @property
    def forbids_tools(self) -> bool:
        return bool(self.tools) and self.tool_choice == "none" and not self.forced_tool

    @property
    def whole_system(self) -> str:
        return "\n\n".join(part for part in (self.system, self.system_tail) if part)


@dataclass(frozen=True)
class Reply:
    message: Message
    stop: Stop
    usage: Usage = field(default_factory=Usage)
    # The vendor's count of the text alone, if it can be told apart from thinking and calls.
    text_tokens: int | None = None

    @property
    def text(self) -> str:
        return self.message.content


class ChatModel(Protocol):
    """Calls release the database connection, charge `run`, and end when `run` is cancelled."""

    id: str

    def stream(self, request: ChatRequest, run: Run) -> Generator[str, None, Reply]:
        """The pieces add up to the reply's text, unless some proved to be thinking too late."""

    def complete(self, request: ChatRequest, run: Run) -> Reply: ...


@dataclass(frozen=True)
class TokenVectors:
    """A text's word pieces, without the model's start and end marks, and a unit row for each."""

    pieces: tuple[str, ...]
    ids: tuple[int, ...]
    vectors: Matrix


class Embedder(Protocol):
    id: str

    @property
    def max_tokens(self) -> int: ...

    def embed(self, texts: Sequence[str], *, deadline_seconds: float | None = None) -> Matrix:
        """One unit-length row a text."""

    def token_vectors(self, text: str) -> TokenVectors | None:
        """None if the embedder gives only whole-text vectors, as remote ones do."""

    def count_tokens(self, text: str) -> int:
        """Untruncated, start and end marks included, so it compares with `max_tokens`."""

    def reads(self, text: str) -> bool:
        """False if the text would be truncated, or is in a script that this embedder lacks."""

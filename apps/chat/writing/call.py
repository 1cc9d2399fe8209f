"""One streamed model call that the user reads, and the model that each mode makes it with."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from apps.chat.events import Delta, Steps
from apps.core.modes import Mode
from apps.language.citations import MarkerFilter, Source, check_citations
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.types import (
    ChatModel,
    ChatRequest,
    ModelError,
    Reply,
    Stop,
    ToolCall,
    ToolsUnsupported,
)


@dataclass(frozen=True)
class Task:
    """A question ready for a model, with the sources that its answer may cite."""

    request: ChatRequest
    sources: Sequence[Source]
    run: Run

    @property
    def prompt(self) -> str:
        return self.request.messages[self._asked_at].content

    def with_prompt(self, prompt: str) -> "Task":
        messages = list(self.request.messages)
        messages[self._asked_at] = replace(messages[self._asked_at], content=prompt)
        return replace(self, request=replace(self.request, messages=messages))

    def without_tools(self) -> "Task":
        """For the steps after the one that could have called them."""
        # Vendors want the definitions of the tools that a conversation has called.
        tools = self.request.tools if _has_called(self.request) else ()
        choice = "none" if tools else "auto"
        return replace(self, request=replace(self.request, tools=tools, tool_choice=choice))

    @property
    def _asked_at(self) -> int:
        """Tool calls and their results may follow the user's message."""
        return max(at for at, each in enumerate(self.request.messages) if each.role == "user")

    @property
    def unseen_request(self) -> ChatRequest:
        """For a step that the user never reads, so the client's format and length do not apply."""
        return replace(self.request, json_schema=None, max_tokens=None, stop=())


@dataclass(frozen=True)
class Written:
    text: str
    stop: Stop
    # False when a step of the deliberation was lost on the way.
    had_every_step: bool = True
    opinions: Sequence[str] = ()
    # The closing section of `text` on where the opinions differ, which may say "none".
    disagreements: str = ""
    is_disputed: bool = False
    tool_calls: Sequence[ToolCall] = ()

    @classmethod
    def calling(cls, reply: Reply) -> "Written":
        return cls("", Stop.TOOL_USE, tool_calls=reply.message.tool_calls)


def answering_model(mode: Mode) -> ChatModel | None:
    if mode is Mode.QUICK:
        return registry.fast_model() or registry.main_model()
    if mode is Mode.COUNCIL:
        return registry.main_model() or next(iter(registry.council_models()), None)
    return registry.main_model()


def write(model: ChatModel, task: Task) -> Steps[Written]:
    # With no sources, "[1]" is ordinary text, such as an array index; in JSON it always is.
    has_markers = task.sources and task.request.json_schema is None
    markers = MarkerFilter(task.sources) if has_markers else None
    with closing(_stream(model, task.request, task.run)) as stream:
        while True:
            try:
                piece = next(stream)
            except StopIteration as end:
                reply = end.value
                break
            yield from _show(markers.feed(piece) if markers else piece)
    yield from _show(markers.flush() if markers else "")
    # Not the pieces: some may have proved to be thinking after they were shown.
    text = check_citations(reply.text, task.sources)[0] if markers else reply.text
    if calls_tools(task.request, reply):
        return replace(Written.calling(reply), text=text)
    if not (text.strip() or _may_be_empty(task.request, reply.stop)):
        raise ModelError(f"{model.id} returned an empty answer.")
    return Written(text, reply.stop)


def complete(model: ChatModel, request: ChatRequest, run: Run) -> Reply:
    """A step that the user does not read."""
    try:
        return model.complete(request, run)
    except ToolsUnsupported as error:
        return model.complete(_without_optional_tools(request, error), run)


def calls_tools(request: ChatRequest, reply: Reply) -> bool:
    return bool(request.tools and reply.message.tool_calls) and reply.stop is Stop.TOOL_USE


def _stream(model: ChatModel, request: ChatRequest, run: Run) -> Generator[str, None, Reply]:
    try:
        return (yield from model.stream(request, run))
    except ToolsUnsupported as error:
        return (yield from model.stream(_without_optional_tools(request, error), run))


def _without_optional_tools(request: ChatRequest, error: ToolsUnsupported) -> ChatRequest:
    """Some clients offer tools with every message, whatever the model."""
    if request.tool_choice == "required" or request.forced_tool or _has_called(request):
        raise error
    return replace(request, tools=(), tool_choice="auto")


def _has_called(request: ChatRequest) -> bool:
    return any(message.tool_calls for message in request.messages)


def _may_be_empty(request: ChatRequest, stop: Stop) -> bool:
    is_at_limit = stop is Stop.CUT_OFF and request.max_tokens is not None
    return stop is Stop.REFUSED or is_at_limit or bool(request.stop)


def _show(piece: str) -> Steps[None]:
    if piece:
        yield Delta(piece)

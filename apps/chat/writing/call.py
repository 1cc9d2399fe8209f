"""One streamed model call that the user reads, and the model that each mode makes it with."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from apps.chat.events import Delta, Steps
from apps.core.modes import Mode
from apps.language.citations import MarkerFilter, Source
from apps.providers import registry
from apps.providers.run import Run
from apps.providers.types import ChatModel, ChatRequest, Message, ModelError, Stop


@dataclass(frozen=True)
class Task:
    """A question ready for a model, with the sources that its answer may cite."""

    request: ChatRequest
    sources: Sequence[Source]
    run: Run

    @property
    def prompt(self) -> str:
        return self.request.messages[-1].content

    def with_prompt(self, prompt: str) -> "Task":
        messages = [*self.request.messages[:-1], Message("user", prompt)]
        return replace(self, request=replace(self.request, messages=messages))

    @property
    def unseen_request(self) -> ChatRequest:
        """For a step that the user never reads, so the client's format and length do not apply."""
        return replace(self.request, json_schema=None, max_tokens=None)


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
    pieces: list[str] = []
    with closing(model.stream(task.request, task.run)) as stream:
        while True:
            try:
                piece = next(stream)
            except StopIteration as end:
                stop = end.value.stop
                break
            yield from _show(markers.feed(piece) if markers else piece, pieces)
    yield from _show(markers.flush() if markers else "", pieces)
    if stop is not Stop.REFUSED and not "".join(pieces).strip():
        raise ModelError(f"{model.id} returned an empty answer.")
    return Written("".join(pieces), stop)


def _show(piece: str, pieces: list[str]) -> Steps[None]:
    if piece:
        pieces.append(piece)
        yield Delta(piece)

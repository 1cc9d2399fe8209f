"""What a call used: the server's figures where they make sense, else an estimate."""

from dataclasses import replace

from apps.core.text import estimate_tokens
from apps.providers.run import Usage
from apps.providers.types import ChatRequest, Message

# More than any model reads or writes in one call.
_MOST_TOKENS = 2_000_000
_TOKENS_AN_IMAGE = 1000


def count(figures: object, *path: str) -> int:
    """The count at this path, or 0 if what is there cannot be one."""
    for name in path:
        figures = figures.get(name) if isinstance(figures, dict) else None
    if isinstance(figures, bool) or not isinstance(figures, int | float | str):
        return 0
    try:
        tokens = int(figures)
    except (ValueError, OverflowError):
        return 0
    return tokens if 0 <= tokens <= _MOST_TOKENS else 0


def completed(reported: Usage, request: ChatRequest, written: Message) -> Usage:
    read = reported.input_tokens or prompt_tokens(request)
    cached = min(reported.cached_tokens, read)
    return replace(
        reported,
        input_tokens=read,
        output_tokens=reported.output_tokens or _tokens_of(written),
        model_calls=1,
        cached_tokens=cached,
        cache_write_tokens=min(reported.cache_write_tokens, read - cached),
    )


def prompt_tokens(request: ChatRequest) -> int:
    return (
        stable_tokens(request)
        + estimate_tokens(request.system_tail)
        + sum(map(_tokens_of, request.messages))
    )


def stable_tokens(request: ChatRequest) -> int:
    """An estimate of the prompt's start, which other requests share."""
    tools = "".join(f"{tool.name}{tool.description}{tool.parameters}" for tool in request.tools)
    return estimate_tokens(request.system + tools)


def _tokens_of(message: Message) -> int:
    calls = "".join(f"{call.name}{call.arguments}" for call in message.tool_calls)
    return estimate_tokens(message.content + calls) + _TOKENS_AN_IMAGE * len(message.images)

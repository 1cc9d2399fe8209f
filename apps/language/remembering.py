"""Several stages put the same test to a message, and a cache hit repeats a message."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Read = TypeVar("Read", bound=Callable[[str], str | bool | None])

LONGEST_REMEMBERED = 400
_MESSAGES = 256


def remembered(read: Read) -> Read:
    """For a pure function of a text. Only the latest short texts are kept."""
    from_memory = lru_cache(_MESSAGES)(read)

    @wraps(read)
    def reading(*args: str, **named: str) -> Any:
        is_short = args and len(args[0]) <= LONGEST_REMEMBERED
        return from_memory(*args) if is_short else read(*args, **named)

    return cast(Read, reading)

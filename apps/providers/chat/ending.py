"""Where the visible reply ends: before a stop sequence, or at `max_tokens`.

Vendors are not left to do it. Their limit includes the room for thinking, some have no stop
sequences, and others apply them to the thinking as well.
"""

import math
import re
from dataclasses import replace

from apps.providers.structured import unfenced
from apps.providers.types import ChatRequest, Message, Reply, Stop

# With no tokenizer, a token is taken to be four bytes or one word, whichever ends first.
_BYTES_A_TOKEN = 4
_MOST_BYTES_A_TOKEN = 8
_WORD = re.compile(r"\S+")
_TOKENS_OF_DOUBT = 20


class Ending:
    """Holds back text that may lie past the end, until that is known."""

    def __init__(self, request: ChatRequest) -> None:
        self._stops = [stop for stop in request.stop if stop]
        self._limit = None if request.is_internal else request.max_tokens
        self._wants_json = request.json_schema is not None
        self._text = ""
        self._words = 0
        self._shown = 0
        self._is_at_limit = False
        self._has_stopped = False

    def feed(self, piece: str) -> str:
        """The text that can now be shown."""
        self._words += len(f"{self._text[-1:]}{piece}".split()) - len(self._text[-1:].split())
        self._text += piece
        if self._stops:
            self._has_stopped = self._stop_in(self._text, self._shown) is not None
        if self._wants_json and self._text.lstrip()[:1] in {"", "`"}:
            return ""
        start, self._shown = self._shown, max(self._shown, self._safe_end())
        return self._text[start : self._shown]

    @property
    def is_reached(self) -> bool:
        """True once the rest of the reply cannot matter, whatever the vendor's count."""
        if self._has_stopped or self._limit is None or not self._is_at_limit:
            return self._has_stopped
        return _fewest_tokens(self._text) > 2 * self._limit + _TOKENS_OF_DOUBT

    def so_far(self) -> Reply:
        return Reply(Message("assistant", self._text), Stop.COMPLETE)

    def apply(self, reply: Reply) -> Reply:
        text, stop, counted = reply.text, reply.stop, reply.text_tokens
        if (place := self._stop_in(text)) is not None:
            share = len(text[:place].encode()) / len(text.encode())
            counted = counted and math.ceil(counted * share)
            text, stop = text[:place], Stop.COMPLETE
        if self._limit is not None and _is_over(text, counted, self._limit):
            text, stop = _within(text, self._limit), Stop.CUT_OFF
        if text != reply.text:
            stop = Stop.REFUSED if reply.stop is Stop.REFUSED else stop
            reply = Reply(Message("assistant", text), stop, reply.usage)
        text = unfenced(text) if self._wants_json else text
        return replace(reply, message=replace(reply.message, content=text))

    def _stop_in(self, text: str, start: int = 0) -> int | None:
        places = (text.find(stop, start) for stop in self._stops)
        return min((place for place in places if place >= 0), default=None)

    def _safe_end(self) -> int:
        if self._is_at_limit:
            return self._shown
        end = self._before_any_stop()
        limit = self._limit
        if limit and (self._words >= limit or len(self._text.encode()) > limit * _BYTES_A_TOKEN):
            fitting = len(_within(self._text, limit))
            self._is_at_limit = fitting < end
            return min(end, fitting)
        return end

    def _before_any_stop(self) -> int:
        """The first place where a stop sequence stands, or may yet."""
        if not self._stops:
            return len(self._text)
        for place in range(self._shown, len(self._text)):
            for stop in self._stops:
                if stop.startswith(self._text[place : place + len(stop)]):
                    return place
        return len(self._text)


def _is_over(text: str, counted: int | None, limit: int) -> bool:
    """The vendor's count decides. Without one, the text has the benefit of the doubt."""
    tokens = _fewest_tokens(text) if counted is None else counted
    return tokens > limit and _within(text, limit) != text


def _fewest_tokens(text: str) -> int:
    return max(len(text.split()), len(text.encode()) // _MOST_BYTES_A_TOKEN)


def _within(text: str, tokens: int) -> str:
    fitting = text.encode()[: tokens * _BYTES_A_TOKEN].decode(errors="ignore")
    ends = [word.end() for word in _WORD.finditer(fitting)]
    return fitting[: ends[tokens - 1]] if 0 < tokens <= len(ends) else fitting

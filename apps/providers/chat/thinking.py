"""Open models write their reasoning in a leading <think> block, which some servers pass on.

Where the chat template opens the block, the reply has only the closing tag.
"""

import re

from apps.providers.types import ChatRequest

_OPEN, _CLOSE = "<think>", "</think>"
_UNQUOTED_CLOSE = re.compile(f"(?<!`){_CLOSE}")
_OPENINGS = ("okay,", "alright,", "hmm", "the user", "we need to", "we are ", "let me think")


def starts_thinking(text: str) -> bool:
    return text.lstrip().startswith(_OPEN)


def visible(text: str, *, is_whole: bool = True) -> str:
    """The text after the block. Of a partial text, only what later pieces cannot take back."""
    if starts_thinking(text):
        return text.partition(_CLOSE)[2].lstrip()
    may_start_thinking = not is_whole and _OPEN.startswith(text.lstrip())
    return "" if may_start_thinking else text


def after_lone_close(text: str, request: ChatRequest) -> str | None:
    """The answer, if the text ends a block that it did not open, and is not about the tag."""
    close = _UNQUOTED_CLOSE.search(text) if _CLOSE in text else None
    if close is None or _OPEN in text[: close.start()] or _mentions_the_tag(request):
        return None
    return text[close.end() :].lstrip()


class Stream:
    """What to show of a growing text, which may prove to have started in thought."""

    def __init__(self, request: ChatRequest, *, starts_in_thought: bool | None) -> None:
        self.has_closed = False
        self._request = request
        self._starts_in_thought = starts_in_thought
        self._may_close = not _mentions_the_tag(request)
        self._shown = 0

    def advance(self, text: str) -> str:
        answer = after_lone_close(text, self._request) if self._may_close else None
        if answer is not None and not self.has_closed:
            self.has_closed, self._shown = True, 0
        showable = self._before_any_close(text) if answer is None else answer
        start, self._shown = self._shown, max(self._shown, len(showable))
        return showable[start:]

    def _before_any_close(self, text: str) -> str:
        if starts_thinking(text) or not self._may_close:
            return visible(text, is_whole=False)
        is_unknown = self._starts_in_thought is None
        if self._starts_in_thought or (is_unknown and opens_like_thinking(text)):
            return ""
        start, bracket, rest = text.rpartition("<")
        return visible(start if _CLOSE.startswith(bracket + rest) else text, is_whole=False)


def opens_like_thinking(text: str) -> bool:
    start = text.lstrip()[:20].lower()
    return any(start.startswith(opening) or opening.startswith(start) for opening in _OPENINGS)


def _mentions_the_tag(request: ChatRequest) -> bool:
    # Quoting escapes the tag's first character.
    asked = (message.content for message in request.messages if message.role != "assistant")
    return any("think>" in text for text in (request.whole_system, *asked))

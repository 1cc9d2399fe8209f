"""A client's `max_tokens` and `stop`, for the text that no model writes."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.core.text import estimate_tokens
from apps.providers.chat.ending import Ending
from apps.providers.types import ChatRequest, Message, Reply, Stop


@dataclass(frozen=True)
class Room:
    max_tokens: int | None = None
    stop: Sequence[str] = ()

    def holds(self, text: str, addition: str, *, spare_tokens: int = 0) -> bool:
        if any(sequence in text + addition for sequence in self.stop):
            return False
        needed = estimate_tokens(text + addition) + spare_tokens
        return self.max_tokens is None or needed <= self.max_tokens

    def cut(self, text: str) -> tuple[str, Stop]:
        """Where a model's reply would end."""
        ending = Ending(ChatRequest("", (), max_tokens=self.max_tokens, stop=self.stop))
        whole = Reply(Message("assistant", text), Stop.COMPLETE, text_tokens=estimate_tokens(text))
        kept = ending.apply(whole)
        return kept.text, kept.stop

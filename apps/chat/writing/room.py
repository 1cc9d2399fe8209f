"""A client's `max_tokens` and `stop`, for the text that no model writes."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.providers.types import Stop


@dataclass(frozen=True)
class Room:
    max_tokens: int | None = None
    stop: Sequence[str] = ()

    def holds(self, text: str, addition: str, *, spare_tokens: int = 0) -> bool:
        if any(sequence in addition for sequence in self.stop):
            return False
        needed = estimate_tokens(text + addition) + spare_tokens
        return self.max_tokens is None or needed <= self.max_tokens

    def cut(self, text: str) -> tuple[str, Stop]:
        ends = (text.find(sequence) for sequence in self.stop)
        kept = text[: min((end for end in ends if end >= 0), default=None)]
        if self.max_tokens is None or estimate_tokens(kept) <= self.max_tokens:
            return kept, Stop.COMPLETE
        return truncate_to_tokens(kept, self.max_tokens).removesuffix("…"), Stop.CUT_OFF

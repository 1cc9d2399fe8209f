"""Citation markers such as [1]: reading them, and keeping only those that point at a source."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

_MARKER = re.compile(r"( ?)\[(\d{1,3}(?: ?[,;–-] ?\d{1,3})*)\]")
_LATE_MARKERS = re.compile(rf"([.!?。][\"”’)]?)((?:{_MARKER.pattern})+)")
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")
# Each kind of token is greedy, so one that stops before the end of the buffer is complete.
_TOKEN = re.compile(
    r"(?P<fence>`{3,})"
    r"|(?P<opening>`{1,2})[^`\n]{0,200}(?P<closing>`{1,2})?"
    r"|(?P<brackets> ?\[[\d\[\],;– -]{0,200})"
    r"| \Z"
)


@dataclass(frozen=True)
class Source:
    """The passage that a marker points at."""

    number: int
    document_id: UUID
    title: str
    page: int | None
    excerpt: str
    score: float = 0.0
    cited: bool = False
    chunk_id: int = 0


class MarkerFilter:
    """Drops markers that point at nothing from a stream, and writes [1, 2] as [1][2].

    Code is left alone. The result does not depend on how the stream is cut into pieces.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        # The numbers that the text has cited so far, in order.
        self.cited: list[int] = []
        self._known = {source.number for source in sources}
        self._held = ""
        self._in_fence = False

    def feed(self, piece: str) -> str:
        return self._drain(self._held + piece, is_last=False)

    def flush(self) -> str:
        return self._drain(self._held, is_last=True)

    def _drain(self, text: str, *, is_last: bool) -> str:
        ready, position = [], 0
        while token := _TOKEN.search(text, position):
            ready.append(text[position : token.start()])
            if token.end() == len(text) and not is_last:
                self._held = token[0]
                return "".join(ready)
            is_stray_backtick = token["opening"] and not token["closing"]
            taken = token["opening"] if is_stray_backtick else token[0]
            self._in_fence ^= bool(token["fence"])
            ready.append(self._check(taken) if token["brackets"] and not self._in_fence else taken)
            position = token.start() + len(taken)
        self._held = ""
        return "".join(ready) + text[position:]

    def _check(self, brackets: str) -> str:
        # Dropping the [9] of [[9]7] makes a new marker, so repeat until nothing changes.
        while (checked := _MARKER.sub(self._known_only, brackets)) != brackets:
            brackets = checked
        found = (int(marker[2]) for marker in _MARKER.finditer(brackets))
        self.cited = list(dict.fromkeys([*self.cited, *found]))
        return self._written(brackets)

    def _known_only(self, marker: re.Match[str]) -> str:
        kept = "".join(f"[{number}]" for number in _numbers(marker[2]) if number in self._known)
        is_followed = marker.string.startswith("[", marker.end())
        return marker[1] + kept if kept or is_followed else ""

    def _written(self, brackets: str) -> str:
        return brackets


class _Renumbering(MarkerFilter):
    def _written(self, brackets: str) -> str:
        return _MARKER.sub(lambda m: f"{m[1]}[{self.cited.index(int(m[2])) + 1}]", brackets)


def check_citations(text: str, sources: Sequence[Source]) -> tuple[str, list[Source]]:
    """The text without markers that point at nothing, and the sources that it cites."""
    markers = MarkerFilter(sources)
    checked = markers.feed(text) + markers.flush()
    return checked, [replace(s, cited=True) for s in sources if s.number in markers.cited]


def renumber(text: str, sources: Sequence[Source]) -> tuple[str, Mapping[int, int]]:
    """Check the markers and number them from 1 as they appear. Also maps old numbers to new."""
    markers = _Renumbering(sources)
    checked = markers.feed(text) + markers.flush()
    return checked, {old: new for new, old in enumerate(markers.cited, 1)}


def cited_numbers(text: str) -> frozenset[int]:
    return frozenset(n for marker in _MARKER.finditer(text) for n in _numbers(marker[2]))


def strip_markers(text: str) -> str:
    return _MARKER.sub("", text)


def markers_before_stops(text: str) -> str:
    """A marker after the full stop belongs to the sentence before it."""
    return _LATE_MARKERS.sub(r"\2\1", text)


def escape_markers(text: str) -> str:
    """Make a document's own "[3]" unlike a marker, while it stays readable."""
    return _MARKER.sub(r"\1⟦\2⟧", text)


def _numbers(listing: str) -> list[int]:
    spans = (range(int(low), int(high or low) + 1) for low, high in _RANGE.findall(listing))
    return list(dict.fromkeys(number for span in spans for number in span))

"""Citation markers such as [1]: telling them from other brackets, which stay as they are written.

`disks[4]`, "the range is [0, 5]" and a source's own "[3]" are no markers.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

HEADING_SEPARATOR = " › "

_BRACKET = re.compile(r"( ?)\[(\d{1,3}(?: ?[,;–-] ?\d{1,3})*)\]")
_LATE_MARKERS = re.compile(rf"([.!?。][\"”’)]?)((?:{_BRACKET.pattern})+)")
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")
# Each kind of token is greedy, so one that stops before the end of the buffer is complete.
_TOKEN = re.compile(
    r"(?P<fence>`{3,}|(?<![^\n])~{3,})"
    r"|(?P<opening>`{1,2})[^`\n]{0,200}(?P<closing>`{1,2})?"
    r"|(?P<brackets> ?\[[\d\[\],;– -]{0,200})"
    r"|(?: |~~?)\Z"
)
_CONTEXT = 40
_LAST_WORD = re.compile(r"\w*(?:\[\w[^\[\]\s]*\]|[^\w\s])*\Z")
_SUBSCRIPTED = re.compile(r"(?:[A-Za-z0-9_](?:\([^()]*\))?|[A-Za-z]\])(?:\[[^\[\]]*\])*\Z")
_ENDS_A_CLAUSE = re.compile(r"(?:\[[\d,;– -]*\])*(?:[.,;:!?)*。，、；：！？）]| *(?:[|\n]|\Z))")
# An argument of a call, or a value in JSON.
_IN_CODE = re.compile(r'(?:[A-Za-z_]\(|":)\Z')
_LINK = re.compile(r" ?\[\d+\]\(|(?<![^\n])\[\d+\]:")
# After these the bracket is a part of the sentence, or of a larger bracket.
_NEEDS_A_VALUE = re.compile(
    r"(?:\b(?:is|are|was|were|of|in|to|from|range|interval|array|list)|[=∈+]"
    r"|\[(?:[^\[\]]|\[[^\[\]]*\])*)\Z",
    re.I,
)
_ANY_NUMBER = range(1, 1000)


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
    # The headings above the excerpt, and its file's name with any folders above that.
    heading: str = ""
    path: str = ""
    # The name of the library that holds it. Empty for the user's own vault.
    library: str = ""

    @property
    def place(self) -> str:
        return place_of(self.title, self.heading, self.path, self.page)

    def as_citation(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "document_id": str(self.document_id),
            "title": self.title,
            "path": self.path,
            "heading": self.heading,
            "page": self.page,
            "excerpt": self.excerpt,
            **({"library": self.library} if self.library else {}),
        }


def place_of(title: str, heading: str = "", path: str = "", page: int | None = None) -> str:
    """Where a passage stands, in a line. A file's bare name would only repeat the title."""
    named = HEADING_SEPARATOR.join(filter(None, [title, heading]))
    return named + (f" ({path})" if "/" in path else "") + (f", page {page}" if page else "")


def place_of_citation(citation: Mapping[str, Any]) -> str:
    """One that an earlier release stored has no heading or path."""
    within = (citation.get("heading", ""), citation.get("path", ""), citation["page"])
    return place_of(citation["title"], *within)


@dataclass(frozen=True)
class _Bracket:
    """Numbers in square brackets, with the text on either side."""

    found: re.Match[str]

    @property
    def numbers(self) -> list[int]:
        spans = _RANGE.findall(self.found[2])
        return list(dict.fromkeys(n for a, b in spans for n in range(int(a), int(b or a) + 1)))

    @property
    def with_its_word(self) -> str:
        word = _LAST_WORD.search(self._before)
        return (word[0] if word else "") + self.found[0]

    def cites(self, known: Container[int]) -> bool:
        if self._is_data or not (self.numbers and all(it in known for it in self.numbers)):
            return False
        if self._is_subscript:
            return bool(_ENDS_A_CLAUSE.match(self.found.string, self.found.end()))
        return self.found[2].isdigit() or not _NEEDS_A_VALUE.search(self._before)

    @property
    def is_like_a_marker(self) -> bool:
        """Nothing else could it be, and the sentence is whole without it."""
        if not self.found[2].isdigit() or self._is_data or self._is_subscript:
            return False
        is_link = _LINK.match(self.found.string, self.found.start())
        return not (is_link or _NEEDS_A_VALUE.search(self._before))

    @property
    def _is_data(self) -> bool:
        """Nobody cites [007] or [1, 1]."""
        written = re.findall(r"\d+", self.found[2])
        is_odd = len(set(written)) < len(written) or any(int(it[0]) == 0 for it in written)
        return is_odd or bool(_IN_CODE.search(self._before))

    @property
    def _is_subscript(self) -> bool:
        return not self.found[1] and bool(_SUBSCRIPTED.search(self._before))

    @property
    def _before(self) -> str:
        return self.found.string[max(0, self.found.start() - _CONTEXT) : self.found.start()]


class MarkerFilter:
    """Drops markers that point at nothing from a stream, and writes [1, 2] as [1][2].

    Code is left alone. The result does not depend on how the stream is cut into pieces.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        # The numbers that the text has cited so far, in order.
        self.cited: list[int] = []
        self._known = {source.number for source in sources}
        theirs = [bracket for source in sources for bracket in _brackets(source.excerpt)]
        self._copied = {bracket.with_its_word for bracket in theirs}
        self._their_numbers = {bracket.found[2] for bracket in theirs if bracket.is_like_a_marker}
        self._read = ""
        self._held = ""
        self._fence = ""

    def feed(self, piece: str) -> str:
        return self._drain(piece, is_last=False)

    def flush(self) -> str:
        return self._drain("", is_last=True)

    def _drain(self, piece: str, *, is_last: bool) -> str:
        text, position, ready = self._read + self._held + piece, len(self._read), []
        end = len(text)
        while token := _TOKEN.search(text, position):
            if token.end() == len(text) and not is_last:
                end = token.start()
                break
            ready.append(text[position : token.start()])
            is_stray_backtick = token["opening"] and not token["closing"]
            taken = token["opening"] if is_stray_backtick else token[0]
            # Only a fence of the same kind, and no shorter, closes one.
            if token["fence"] and token["fence"].startswith(self._fence):
                self._fence = "" if self._fence else token["fence"]
            ready.append(self._check(token) if token["brackets"] and not self._fence else taken)
            position = token.start() + len(taken)
        self._read, self._held = text[max(0, end - _CONTEXT) : end], text[end:]
        return "".join(ready) + text[position:end]

    def _check(self, token: re.Match[str]) -> str:
        # One character past the token is all that every way of cutting the stream has seen.
        text, position, pieces = token.string[: token.end() + 1], token.start(), []
        for found in _BRACKET.finditer(text, token.start(), token.end()):
            pieces += [text[position : found.start()], self._checked(_Bracket(found))]
            position = found.end()
        return "".join(pieces) + text[position : token.end()]

    def _checked(self, bracket: _Bracket) -> str:
        found = bracket.found
        if bracket.with_its_word in self._copied:
            return found[0]
        if bracket.cites(self._known):
            self.cited = list(dict.fromkeys([*self.cited, *bracket.numbers]))
            return found[1] + "".join(f"[{self._shown(number)}]" for number in bracket.numbers)
        if not bracket.is_like_a_marker or found[2] in self._their_numbers:
            return found[0]
        return found[1] if found.string.startswith("[", found.end()) else ""

    def _shown(self, number: int) -> int:
        return number


class _Renumbering(MarkerFilter):
    def _shown(self, number: int) -> int:
        return self.cited.index(number) + 1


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
    markers = (bracket for bracket in _brackets(text) if bracket.cites(_ANY_NUMBER))
    return frozenset(number for marker in markers for number in marker.numbers)


def strip_markers(text: str) -> str:
    return _BRACKET.sub(lambda found: "" if _Bracket(found).cites(_ANY_NUMBER) else found[0], text)


def move_markers(text: str, numbers: Mapping[int, int | None]) -> str:
    """Gives these markers other numbers, and drops those that have none."""

    def moved(found: re.Match[str]) -> str:
        bracket = _Bracket(found)
        if not (bracket.cites(_ANY_NUMBER) and numbers.keys() & bracket.numbers):
            return found[0]
        markers = "".join(f"[{new}]" for old in bracket.numbers if (new := numbers.get(old, old)))
        return found[1] + markers if markers or text.startswith("[", found.end()) else ""

    return _BRACKET.sub(moved, text)


def markers_before_stops(text: str) -> str:
    """A marker after the full stop belongs to the sentence before it."""
    return _LATE_MARKERS.sub(r"\2\1", text)


def _brackets(text: str) -> Iterator[_Bracket]:
    return map(_Bracket, _BRACKET.finditer(text))

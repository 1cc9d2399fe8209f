"""Joins lines into paragraphs, list items, footnotes and code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from apps.formats.documents.layout.geometry import LINE_END_HYPHEN, Box, Span, around
from apps.formats.documents.layout.hyphens import UNSPACED
from apps.formats.documents.types import CELL_SEPARATOR

BULLETS = "•◦▪▫●○■□‣⁃·∙➢►✓*–—-"
MARKER = re.compile(
    rf"([{BULLETS}]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{1,4}})[.)]|\(?[A-Z][.)]"
    r"|\d{1,2}(?:\.\d{1,2})+(?:\.|(?=$| [^\Wa-z\d])))(?: +|$|(?<=\d\.)(?=[A-Z][a-z]))"
)
SENTENCE_END = re.compile(r"[.!?:;。！？؟][\"'”’)\]]*$")

LEADER_TO_FIGURE = re.compile(r" … \W?[\d.,]+$")
_SECTION_NUMBER = re.compile(r"\d{1,2}")
_BREAK = "\n\n"


@dataclass(frozen=True, slots=True)
class Line(Span):
    has_gaps: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    lines: Sequence[Line]

    @property
    def box(self) -> Box:
        return around(self.lines)

    @property
    def is_monospaced(self) -> bool:
        return all(line.is_monospaced for line in self.lines)

    @property
    def as_code(self) -> str:
        """With the indentation that the lines' positions show."""
        margin = self.box.left
        indents = (round((line.left - margin) / (0.6 * line.height)) for line in self.lines)
        texts = (line.text.replace(LINE_END_HYPHEN, "-") for line in self.lines)
        return "\n".join(" " * min(n, 80) + text for n, text in zip(indents, texts, strict=True))


def paragraphs_in(spans: Sequence[Span], *, has_sizes: bool) -> Iterator[Paragraph]:
    lines = _lines(spans)
    steps = [below.top - above.top for above, below in pairwise(lines) if below.top > above.top]
    pitch = median(steps or [0])
    start, pieces = 0, [line.text for line in lines[:1]]
    for index, (above, below) in enumerate(pairwise(lines)):
        widest = max(line.width for line in lines[max(0, index - 2) : index + 3])
        if below.note or (has_sizes and _changes_type(above, below, widest)):
            separator = _BREAK
        else:
            separator = _separator(lines[start], above, below, pitch, widest)
        if separator == _BREAK:
            yield Paragraph("".join(pieces), lines[start : index + 1])
            start, pieces = index + 1, [below.text]
        else:
            pieces += [separator, below.text]
    if lines:
        yield Paragraph("".join(pieces), lines[start:])


def is_marker_of(first: Span, second: Span) -> bool:
    """An item's bullet or number, or the bare number of a heading."""
    is_bold = first.is_bold and second.is_bold and second.text[0].isalpha()
    return bool(MARKER.fullmatch(first.text) or (is_bold and _SECTION_NUMBER.fullmatch(first.text)))


def _lines(spans: Sequence[Span]) -> list[Line]:
    lines: list[Line] = []
    for span in spans:
        if lines and span.is_level_with(lines[-1]) and span.left > lines[-1].left and not span.note:
            lines[-1] = _extended(lines[-1], span)
        else:
            style = span.is_bold, span.is_monospaced, span.is_field, span.note
            lines.append(Line(span.left, span.top, span.right, span.bottom, span.text, *style))
    return lines


def _extended(line: Line, span: Span) -> Line:
    is_marker = is_marker_of(line, span)
    # Wider than justified text is ever stretched.
    is_gap = span.left - line.right > 1.8 * span.height and not is_marker
    separator = CELL_SEPARATOR if line.is_field and span.is_field else " "
    return replace(
        line,
        text=line.text + separator + span.text,
        right=span.right,
        top=span.top if is_marker else line.top,
        bottom=span.bottom if is_marker else line.bottom,
        is_bold=span.is_bold and (line.is_bold or is_marker),
        is_monospaced=span.is_monospaced and line.is_monospaced,
        is_field=span.is_field or line.is_field,
        has_gaps=is_gap or line.has_gaps,
    )


def _changes_type(above: Line, below: Line, widest: float) -> bool:
    runs_on = below.text[0].islower() and above.width > 0.8 * widest
    if above.text.endswith(LINE_END_HYPHEN) or (runs_on and above.height < 1.25 * below.height):
        return False
    if abs(above.height - below.height) > 0.1 * above.height:
        return True
    has_ended = above.width < 0.8 * widest or SENTENCE_END.search(above.text[-8:])
    if above.is_bold != below.is_bold and not below.text[0].islower():
        return bool(has_ended)
    return above.is_monospaced != below.is_monospaced and bool(has_ended)


def _separator(first: Line, above: Line, below: Line, pitch: float, widest: float) -> str:
    if above.text.endswith(LINE_END_HYPHEN):
        return ""
    ends_sentence = SENTENCE_END.search(above.text[-8:])
    is_short = above.width < 0.8 * widest
    # Large type has a pitch of its own.
    longest_step = min(max(1.3 * pitch, 1.25 * below.height), 2.9 * below.height)
    is_set_apart = not 0 < below.top - above.top < longest_step
    if above.is_monospaced and below.is_monospaced and is_short and not MARKER.match(below.text):
        return _BREAK if is_set_apart else "\n"
    if LEADER_TO_FIGURE.search(above.text):
        return "\n"
    in_item = MARKER.match(first.text)
    hangs = bool(in_item or first.note) and below.left - first.left > below.height / 2
    if MARKER.match(below.text):
        is_wrapped = not (is_short or ends_sentence or is_set_apart or in_item)
        return " " if is_wrapped and below.text[0] not in BULLETS[:-3] else _BREAK
    if below.text[0].islower() and not (ends_sentence or below.has_gaps or below.is_field):
        return " "
    is_indented = below.left - above.left > below.height / 2 and not hangs
    leaves_item = in_item and not hangs and (is_short or above.left - below.left > below.height / 2)
    if is_set_apart or leaves_item or (ends_sentence and (is_short or is_indented)):
        return _BREAK
    if is_short or above.has_gaps or below.has_gaps or above.is_field or below.is_field:
        return "\n"
    return "" if UNSPACED.match(above.text[-1] + below.text[0]) else " "

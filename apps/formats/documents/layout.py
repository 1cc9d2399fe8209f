"""Puts the lines of a page in reading order, and joins them into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

# Stands for a hyphen at the end of a line, until it is known whether the word has one.
LINE_END_HYPHEN = "\ufffe"

_FEWEST_COLUMN_LINES = 3
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_LIST_MARKER = re.compile(r"[•◦▪●*–-] |\(?\w{1,2}[.)] ")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_WORD = re.compile(rf"[\w{LINE_END_HYPHEN}-]+")


@dataclass(frozen=True)
class Line:
    """Words with no wide gap between them. `top` is measured down the page."""

    text: str
    left: float
    right: float
    top: float
    height: float
    has_gaps: bool = False

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.top - other.top) < 0.6 * max(self.height, other.height)

    def joined(self, other: "Line") -> "Line":
        return replace(self, text=f"{self.text} {other.text}", right=other.right)


def page_text(lines: Sequence[Line]) -> str:
    rows = _rows(_in_reading_order(lines))
    steps = [below.top - above.top for above, below in pairwise(rows) if below.top > above.top]
    pitch = median(steps or [0])
    pieces = [row.text for row in rows[:1]]
    for index, (above, below) in enumerate(pairwise(rows)):
        widest = max(row.right - row.left for row in rows[max(0, index - 2) : index + 3])
        pieces += [_separator(above, below, pitch, widest), below.text]
    return "".join(pieces)


def mend_hyphens(pages: Sequence[str]) -> list[str]:
    """Keeps the hyphen of a broken word if the rest of the document suggests that it has one."""
    words = {word for page in pages for word in _WORD.findall(page.lower())}
    parts = words | {part for word in words for part in word.split("-")}

    def mended(found: re.Match[str]) -> str:
        if LINE_END_HYPHEN not in found[0]:
            return found[0]
        halves = found[0].split(LINE_END_HYPHEN)
        solid, hyphenated = "".join(halves), "-".join(halves)
        if solid.lower() in parts:
            return solid
        known = [len(half) > 3 and half.lower() in parts for half in halves]
        is_compound = all(known) or (known[0] and min(map(len, halves)) > 6)
        is_name = not (halves[0][-1:].isalpha() and halves[-1][:1].islower())
        return hyphenated if is_compound or is_name or hyphenated.lower() in words else solid

    return [_WORD.sub(mended, page) if LINE_END_HYPHEN in page else page for page in pages]


def _in_reading_order(lines: Sequence[Line]) -> list[Line]:
    """Most files draw text in reading order. Some draw straight across their columns."""
    margins = Counter(round(line.left / 3) * 3 - 3 for line in lines)
    for gutter in sorted(
        at for at, count in margins.most_common(8) if count >= _FEWEST_COLUMN_LINES
    ):
        if _is_drawn_across(lines, gutter):
            return list(_by_column(lines, gutter))
    return list(lines)


def _is_drawn_across(lines: Sequence[Line], gutter: float) -> bool:
    left = [line for line in lines if line.right <= gutter]
    right = [line for line in lines if line.left >= gutter]
    if not (_is_prose(left) and _is_prose(right)):
        return False
    sides = [line.left >= gutter for line in lines if not line.left < gutter < line.right]
    crossings = sum(one != other for one, other in pairwise(sides))
    return crossings > min(len(left), len(right)) * 0.9 or (crossings == 1 and sides[0])


def _is_prose(lines: Sequence[Line]) -> bool:
    """Unlike the cells of a table, whose rows must stay together, its sentences run on."""
    return (
        len(lines) >= _FEWEST_COLUMN_LINES
        and median(len(line.text.split()) for line in lines) >= 4
        and sum(line.text[0].islower() for line in lines) >= len(lines) / 4
    )


def _by_column(lines: Sequence[Line], gutter: float) -> Iterator[Line]:
    right: list[Line] = []
    for line in sorted(lines, key=lambda line: (round(line.top), line.left)):
        if line.left >= gutter:
            right.append(line)
            continue
        if line.right > gutter:
            yield from _in_reading_order(right)
            right = []
        yield line
    yield from _in_reading_order(right)


def _rows(lines: Sequence[Line]) -> list[Line]:
    rows: list[Line] = []
    for line in lines:
        if rows and line.is_level_with(rows[-1]) and line.left > rows[-1].left:
            # Wider than justified text is ever stretched.
            is_gap = line.left - rows[-1].right > 1.6 * line.height
            rows[-1] = replace(rows[-1].joined(line), has_gaps=is_gap or rows[-1].has_gaps)
        else:
            rows.append(line)
    return rows


def _separator(above: Line, below: Line, pitch: float, widest: float) -> str:
    if above.text.endswith(LINE_END_HYPHEN):
        return ""
    ends_sentence = _SENTENCE_END.search(above.text[-8:])
    if below.text[0].islower() and not (ends_sentence or below.has_gaps):
        return "\n" if _LIST_MARKER.match(below.text) else " "
    is_short = above.right - above.left < 0.8 * widest
    is_indented = below.left - above.left > below.height / 2
    is_set_apart = not 0 < below.top - above.top < min(1.3 * pitch, 2.6 * below.height)
    if is_set_apart or (ends_sentence and (is_short or is_indented)):
        return "\n\n"
    if is_short or above.has_gaps or below.has_gaps or _LIST_MARKER.match(below.text):
        return "\n"
    return "" if _UNSPACED.match(above.text[-1] + below.text[0]) else " "

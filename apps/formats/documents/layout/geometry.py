"""What stands on a page. Distances are in points, from the left and from the top."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

# Stands for a hyphen at the end of a line, until it is known whether the word has one.
LINE_END_HYPHEN = "\ufffe"


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom

    def shares_column(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right

    def is_level_with(self, other: "Box") -> bool:
        return abs(self.middle - other.middle) < 0.45 * max(self.height, other.height)

    def mirrored(self) -> Self:
        return replace(self, left=-self.right, right=-self.left)


@dataclass(frozen=True, slots=True)
class Span(Box):
    """Words on one line with no wide gap between them. Its height is the size of its type."""

    text: str
    is_bold: bool = False
    is_monospaced: bool = False
    # Holds a form's value, so it is no heading and no cell of a table.
    is_field: bool = False
    # The mark of the footnote that it begins.
    note: str = ""

    @property
    def size(self) -> float:
        return round(self.height * 2) / 2


Row = list[Span]


@dataclass(frozen=True)
class Note:
    label: str
    text: str
    box: Box


@dataclass(frozen=True)
class Page:
    number: int
    height: float
    # In the order in which they are drawn.
    spans: Sequence[Span]
    # Straight lines, level or upright.
    rules: Sequence[Box] = ()
    notes: Sequence[Note] = ()
    # Text at an angle to the rest, such as a stamp or the label of an axis.
    asides: Sequence[str] = ()
    # OCR only estimates the size of type.
    is_scanned: bool = False
    # The levels of the outline's entries for this page, by their titles.
    outline: dict[str, int] = field(default_factory=dict)


def around(boxes: Sequence[Box]) -> Box:
    return Box(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


def overlap(one: Box, other: Box) -> float:
    """From left to right. Negative by their distance, if they share no column."""
    return min(one.right, other.right) - max(one.left, other.left)


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """From the top down and from left to right, in whatever order they were drawn."""
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if rows and span.is_level_with(rows[-1][0]):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def usual_size(spans: Iterable[Span]) -> float:
    letters: Counter[float] = Counter()
    for span in spans:
        letters[span.size] += len(span.text)
    return max(letters, key=letters.__getitem__, default=0.0)

"""A table that was found on a page, with or without rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from apps.formats.documents import tabular
from apps.formats.documents.layout.geometry import Box, Span, around, rows_of
from apps.formats.documents.layout.hyphens import run_on

MOST_HEADER_ROWS = 4

_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w]*\d[\W\d]*(?:[A-Z]{2,3})?")
_YEAR = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}")

Cells = list[str]


@dataclass(frozen=True)
class Table:
    spans: Sequence[Span]
    columns: Sequence[Box]
    # Empty if nothing on the page sets the headers apart.
    headers: Sequence[Cells]
    body: Sequence[Cells]

    @property
    def box(self) -> Box:
        return around(self.spans)

    @property
    def text(self) -> str:
        return tabular.render_cells([*self.headers, *self.body], len(self.headers) or None)

    def continuing(self, previous: "Table | None") -> "Table":
        """Under the headers of the table that ended the page before, if it has none itself."""
        if previous is None or self.headers or not previous.body:
            return self
        headers = previous.headers or previous.body[:1]
        places = places_under(self.columns, previous.columns)
        if not places or self.body[0] == headers[0] or any(map(is_figure, headers[0])):
            return self
        if not previous.headers and len(previous.columns) == 2:
            return self
        by_place = (dict(zip(places, row, strict=True)) for row in self.body)
        body = [[row.get(at, "") for at in range(len(previous.columns))] for row in by_place]
        return replace(self, columns=previous.columns, headers=headers, body=body)


def places_under(cells: Sequence[Box], columns: Sequence[Box]) -> list[int]:
    """The column of each cell, or nothing unless each has one to itself."""
    places = [max(range(len(columns)), key=lambda at: overlap(cell, columns[at])) for cell in cells]
    fits = all(cell.shares_column(columns[at]) for cell, at in zip(cells, places, strict=True))
    return places if fits and len(set(places)) == len(places) else []


def overlap(one: Box, other: Box) -> float:
    """Negative by their distance, if they share no column."""
    return min(one.right, other.right) - max(one.left, other.left)


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def header_count(rows: Sequence[Sequence[Span]]) -> int:
    """The rows at the top that are bold over light ones, or else words over figures."""
    top = rows[: MOST_HEADER_ROWS + 1]
    bold = next((at for at, row in enumerate(top) if not all(it.is_bold for it in row)), 0)
    figures = (at for at, row in enumerate(top) if any(is_figure(it.text) for it in row))
    words = next(figures, None)
    if bold:
        return bold if words is None else min(bold, words) or int(len(top[0]) > 2)
    # Two columns are as often labels and their values.
    if not words or max(map(len, rows)) < 3 or any(it.text.endswith(":") for it in top[0]):
        return 0
    return words


def cell_text(spans: Sequence[Span]) -> str:
    return run_on(span.text for row in rows_of(spans) for span in row)

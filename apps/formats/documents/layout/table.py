"""A table that was found on a page, with or without rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from apps.formats.documents import tabular
from apps.formats.documents.layout.geometry import Box, Span, around, overlap, rows_of
from apps.formats.documents.layout.hyphens import run_on

_LONGEST_HEADER = 40
_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w]*\d[\W\d]*(?:[A-Z]{2,3})?")

Cells = list[str]


@dataclass(frozen=True, eq=False)
class Table:
    spans: Sequence[Span]
    columns: Sequence[Box]
    # Empty if nothing on the page sets the headers apart.
    headers: Sequence[Cells]
    body: Sequence[Cells]

    @cached_property
    def first(self) -> Span:
        """Where this is drawn is the table's place in the text."""
        return rows_of(self.spans)[0][0]

    @property
    def box(self) -> Box:
        return around(self.spans)

    @property
    def text(self) -> str:
        # Unless they are known to be there or not, the headers are guessed as a sheet's are.
        count = len(self.headers) or (0 if self._is_labels_and_values else None)
        return tabular.render_cells([*self.headers, *self.body], count)

    def continuing(self, previous: "Table | None", *, opens_page: bool) -> "Table":
        """Under the headers of the table that ended the page before, if it has none itself."""
        headers = previous._headers_to_pass_on if previous else ()
        if not previous or not headers or self.headers or self.body[0] == headers[0]:
            return self
        places = places_under(self.columns, previous.columns)
        if not places or not (opens_page or any(map(is_figure, self.body[0]))):
            return self
        by_place = (dict(zip(places, row, strict=True)) for row in self.body)
        body = [[row.get(at, "") for at in range(len(previous.columns))] for row in by_place]
        return replace(self, columns=previous.columns, headers=headers, body=body)

    @property
    def _is_labels_and_values(self) -> bool:
        if len(self.columns) == 2 and max(map(len, self.body[0])) > _LONGEST_HEADER:
            return True
        return sum(row[0].endswith(":") for row in self.body) > len(self.body) / 2

    @property
    def _headers_to_pass_on(self) -> Sequence[Cells]:
        if self.headers or self._is_labels_and_values or any(map(is_figure, self.body[0])):
            return self.headers
        if len(self.body) == 2 and self._is_two_tiers:
            return self.body
        is_over_figures = all(is_figure(row[-1]) for row in self.body[1:])
        return self.body[:1] if len(self.columns) > 2 or is_over_figures else ()

    @property
    def _is_two_tiers(self) -> bool:
        """A page may end right under a row of groups and the row of their columns."""
        upper, lower = self.body
        has_groups = any(left and left == right for left, right in pairwise(upper))
        return has_groups and not any(map(is_figure, lower))


def places_under(cells: Sequence[Box], columns: Sequence[Box]) -> list[int]:
    """The column of each cell, or nothing unless each has one to itself."""
    places = [max(range(len(columns)), key=lambda at: overlap(cell, columns[at])) for cell in cells]
    fits = all(cell.shares_column(columns[at]) for cell, at in zip(cells, places, strict=True))
    return places if fits and len(set(places)) == len(places) else []


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text)) and not tabular.PERIOD.fullmatch(text)


def header_count(rows: Sequence[Sequence[Span]]) -> int:
    """The rows at the top that are bold over light ones, or else words over figures."""
    top = rows[: tabular.MOST_HEADER_ROWS + 1]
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

"""Tables as text. Each row names its own columns, so it can be understood in any chunk."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from statistics import median_high

from apps.formats import tables
from apps.formats.documents.types import CELL_SEPARATOR, Block, Extracted, Limits
from apps.formats.tables import Row

_MOST_TITLE_ROWS = 10
_LONGEST_HEADER = 120
# A short table of two columns is as often a form, whose first row is no header.
_LONGEST_FORM = 500
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}")
_AMOUNT = re.compile(r"[\W\d]*\d[\W\d]*([A-Z]{3})?")


def read_workbook(content: bytes, limits: Limits) -> Extracted:
    sheets = tables.read_workbook(content, max_unpacked_mb=limits.unpacked_mb)
    return Extracted([Block(f"{it.name}\n{render(it.rows)}") for it in sheets if it.rows])


def render_cells(grid: Sequence[Sequence[str]]) -> str:
    return render(tables.as_rows(enumerate(grid, start=1)))


def render(rows: Sequence[Row]) -> str:
    return "\n\n".join("\n".join(_lines(table)) for table in _stacked(rows))


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """A sheet may hold several tables, each under an empty row and its own headers."""
    start = 0
    for index in range(2, len(rows) - 1):
        if index > start + 1 and _starts_table(rows[index - 1], rows[index : index + 3]):
            yield rows[start:index]
            start = index
    yield rows[start:]


def _starts_table(previous: Row, rows: Sequence[Row]) -> bool:
    last_line = previous.line + sum(cell.count("\n") for cell in previous.cells)
    if rows[0].line == last_line + 1 or not any(map(_AMOUNT.fullmatch, previous.cells)):
        return False
    header, *body = rows[1:] if len(rows[0].cells) == 1 else rows
    return (
        bool(body)
        and body[0].line == header.line + 1
        and 1 < len(header.cells) >= len(body[0].cells)
        and any(map(_AMOUNT.fullmatch, body[0].cells))
        and _is_header(header, body[0])
    )


def _lines(rows: Sequence[Row]) -> Iterator[str]:
    position = _header_position(rows)
    headers: Sequence[str] = ()
    for index, row in enumerate(rows):
        pairs = zip_longest(headers, row.cells, fillvalue="")
        cells = (f"{header}: {cell}" if header else cell for header, cell in pairs if cell)
        yield " ".join(CELL_SEPARATOR.join(cells).split())
        if index == position:
            headers = [cell.rstrip(":") for cell in row.cells]


def _header_position(rows: Sequence[Row]) -> int | None:
    """The first full row, if it reads as headers. Rows above it, or set apart, are titles."""
    width = median_high([len(row.cells) for row in rows if len(row.cells) > 1] or [0])
    if width < 2 or _is_form(rows, width):
        return None
    for index, (row, below) in enumerate(pairwise(rows[: _MOST_TITLE_ROWS + 2])):
        is_full = len(row.cells) >= width and sum(map(bool, row.cells)) > width / 2
        if is_full and _is_header(row, below):
            return index
        if is_full and below.line == row.line + 1:
            break
    return None


def _is_form(rows: Sequence[Row], width: int) -> bool:
    return width == 2 and sum(len(cell) + 2 for row in rows for cell in row.cells) < _LONGEST_FORM


def _is_header(row: Row, below: Row) -> bool:
    """Headers are words, or years and dates over values that are neither."""
    return all(
        len(cell) <= _LONGEST_HEADER
        and (
            not _AMOUNT.fullmatch(cell)
            or (_PERIOD.fullmatch(cell) and not _PERIOD.fullmatch(value))
        )
        for cell, value in zip_longest(row.cells, below.cells, fillvalue="")
    )

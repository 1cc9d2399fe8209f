"""Tables that only the alignment of their text shows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from apps.formats.documents.layout import cells
from apps.formats.documents.layout.geometry import Box, Row, Span, around, rows_of
from apps.formats.documents.layout.order import is_prose
from apps.formats.documents.layout.paragraphs import LEADER_TO_FIGURE, SENTENCE_END, is_marker_of
from apps.formats.documents.layout.table import Table, header_count, is_figure, places_under

# In heights of type, from one line to the next.
_LONGEST_STEP = 3.6
_MOST_LONE_LINES = 6
_MOST_COLUMNS = 60
# In points. OCR's boxes are no more exact.
_SLACK = 3.5
_AMOUNT = re.compile(r"\d+\.\d\d")


def aligned_tables(spans: Sequence[Span], previous: Table | None) -> Iterator[Table]:
    """`previous` ended the page before, so that even one more row of it is known as such."""
    rows = [_with_marker_joined(row) for row in rows_of(spans) if not _is_typed_rule(row)]
    start = floor = 0
    while start < len(rows):
        end = _end_of_run(rows, start) if _has_cells(rows[start]) else start
        run = rows[start:end]
        if run and (_is_table(run) or (start == 0 and _continues(run, previous))):
            above = _group_headers(rows[max(floor, start - 2) : start], run)
            inside = around([span for row in above + run for span in row])
            yield replace(_table(above, run), spans=[it for it in spans if inside.holds(it)])
            start = floor = end
        else:
            start += 1 if len(run) < 8 else len(run) - 4


def _with_marker_joined(row: Row) -> Row:
    """A list is no table of numbers and texts."""
    is_item = len(row) == 2 and is_marker_of(*row)
    # "12.40" beside a name is an amount.
    if is_item and not is_figure(row[1].text) and not _AMOUNT.fullmatch(row[0].text):
        return [replace(row[1], left=row[0].left, text=f"{row[0].text} {row[1].text}")]
    return row


def _is_typed_rule(row: Row) -> bool:
    return all(len(span.text) > 2 and not span.text.strip("-=_+ ") for span in row)


def _has_cells(row: Row) -> bool:
    return 1 < len(row) <= _MOST_COLUMNS and not any(map(_is_complete, row))


def _is_complete(span: Span) -> bool:
    """A form's entry, or one of an index, has its label and its value in it."""
    return span.is_field or bool(LEADER_TO_FIGURE.search(span.text))


def _end_of_run(rows: Sequence[Row], start: int) -> int:
    """Where the rows stop keeping to the columns that those before them have set."""
    columns: list[Box] = list(rows[start])
    end, widest_step = start + 1, 0.0
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        step = (row[0].middle - above[0].middle) / min(row[0].height, above[0].height)
        if step > _LONGEST_STEP or index - end >= _MOST_LONE_LINES:
            break
        if not _keeps_to(row, columns, is_second=end == start + 1):
            break
        if index > start + 2 and (
            _starts_anew(row, above, step) or _is_introduced(rows[index - 2 : index + 1], columns)
        ):
            break
        if len(row) > 1:
            columns, end = cells.widened(columns, row), index + 1
            widest_step = max(widest_step, step)
        elif end == index and step < 1.6 and not _is_lead_in(row, columns):
            is_inside = row[0].left > columns[0].right
            end += is_inside or row[0].text[0].islower() or step < 0.88 * widest_step
    return end


def _keeps_to(row: Row, columns: Sequence[Box], *, is_second: bool) -> bool:
    """A total's label may run across columns, but the first two rows must agree."""
    if len(row) > _MOST_COLUMNS or any(map(_is_complete, row)):
        return False
    bridges = sum(sum(map(span.shares_column, columns)) > 1 for span in row)
    if not bridges and not any(sum(map(column.shares_column, row)) > 1 for column in columns):
        return True
    is_aligned = any(_are_aligned(span, column) for span in row[1:] for column in columns)
    return not is_second and bridges <= 1 and is_aligned


def _starts_anew(row: Row, above: Row, step: float) -> bool:
    """A heading, or the headers of a second table under the figures of the first."""
    if len(row) == 1:
        return row[0].height > 1.14 * above[0].height and step > 2
    is_header = all(it.is_bold and not is_figure(it.text) for it in row)
    return is_header and step > 2 and not all(it.is_bold for it in above)


def _is_introduced(rows: Sequence[Row], columns: Sequence[Box]) -> bool:
    """The last row of a table, a line of text, and the headers of another table."""
    last, between, row = rows
    if len(row) < 2 or not _is_lead_in(between, columns) or _has_figure(row):
        return False
    is_astray = not all(any(_are_aligned(it, column) for column in columns) for it in row[1:])
    return is_astray or _has_figure(last) or all(it.is_bold for it in row)


def _is_lead_in(row: Row, columns: Sequence[Box]) -> bool:
    """A sentence or "Prices:", alone on its line and at the table's edge."""
    text = row[0].text
    is_whole = text.endswith(":") or (text.count(" ") > 2 and SENTENCE_END.search(text[-8:]))
    is_apart = len(row) == 1 and row[0].left < columns[0].left + _SLACK
    return bool(is_whole) and is_apart and text[0].isupper()


def _has_figure(row: Row) -> bool:
    return any(is_figure(span.text) for span in row[1:])


def _are_aligned(one: Box, other: Box) -> bool:
    distances = (one.left - other.left, one.right - other.right, one.centre - other.centre)
    return min(map(abs, distances)) < _SLACK


def _is_table(run: Sequence[Row]) -> bool:
    rows = [row for row in run if len(row) > 1]
    if len(rows) < 3:
        return len(rows) == 2 and len(rows[0]) > 2 and header_count(rows) > 0
    spans = [span for row in rows for span in row]
    columns = [list(filter(it.shares_column, spans)) for it in cells.columns_in(rows)]
    straight = sum(
        any(_are_aligned(*pair) for pair in combinations(column[:8], 2)) for column in columns
    )
    if straight < max(2, max(map(len, rows)) / 2):
        return False
    if sum(any(is_figure(span.text) for span in row[1:]) for row in rows) > len(rows) / 5:
        return True
    is_code = all(span.is_monospaced for span in spans) and len(columns) < 3
    is_justified = straight < len(columns) and sum(map(_is_evenly_spaced, rows)) > len(rows) / 2
    return not (is_code or is_justified or sum(map(is_prose, columns)) > len(columns) / 2)


def _is_evenly_spaced(row: Row) -> bool:
    gaps = [after.left - before.right for before, after in pairwise(row)]
    return len(gaps) > 1 and max(gaps) - min(gaps) < 1


def _continues(run: Sequence[Row], previous: Table | None) -> bool:
    return previous is not None and all(places_under(row, previous.columns) for row in run)


def _group_headers(rows: Sequence[Row], run: Sequence[Row]) -> list[Row]:
    """The rows just above the table that name groups of its columns."""
    found: list[Row] = []
    below, frame = run[0], around([span for row in run for span in row])
    for row in reversed(rows):
        is_near = below[0].middle - row[0].middle < 2.6 * row[0].height
        is_inside = row[0].left > run[0][0].right or len(row) > 1
        is_label = all(
            len(it.text) < 40 and not is_figure(it.text) and not it.is_field for it in row
        )
        is_caption = len(row) == 1 and abs(row[0].centre - frame.centre) < row[0].height
        if is_caption or not (is_near and is_inside and is_label and row[0].size <= below[0].size):
            break
        if any(it.text.endswith(":") or is_figure(it.text) for it in [*row, *run[0]]):
            break
        found.insert(0, below := row)
    return found


def _table(above: Sequence[Row], run: Sequence[Row]) -> Table:
    count = cells.header_lines(run) or bool(above)
    headers, body = [*above, *run[:count]], run[count:]
    columns = cells.columns_under(headers, body)
    return Table((), columns, cells.header_cells(headers, columns), cells.body_cells(body, columns))

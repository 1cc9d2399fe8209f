"""Sorts the lines of a table without rules into columns, headers and rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from apps.formats.documents.layout.geometry import Box, Row, Span, around, overlap
from apps.formats.documents.layout.hyphens import run_on
from apps.formats.documents.layout.table import Cells, header_count, is_figure


def widened(columns: Sequence[Box], row: Sequence[Box]) -> list[Box]:
    """The columns with room for the row's cells, but for any that runs across several."""
    found = list(columns)
    for cell in row:
        shared = [at for at, column in enumerate(found) if cell.shares_column(column)]
        if not shared:
            found.append(cell)
        elif len(shared) == 1:
            found[shared[0]] = around([found[shared[0]], cell])
    return sorted(found, key=lambda column: column.left)


def columns_in(rows: Sequence[Row]) -> list[Box]:
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        columns = widened(columns, row)
    return columns


def header_lines(run: Sequence[Row]) -> int:
    """Rows of words over the first figure are not all headers: some are sections, or data."""
    count = header_count(run)
    first = columns_in(run)[0]
    labelled = [at for at, row in enumerate(run[:count]) if row[0].shares_column(first)]
    for at in labelled[1:]:
        is_rest = len(run[at]) > 1 and (run[at][0].is_bold or not run[at][0].text[0].isupper())
        if not is_rest or (run[at][0].text[0].isdigit() and not run[at][0].is_bold):
            return at
    # The first line of a wrapped cell can stand above the rest of its row.
    while count > 1 and _step(run[count - 2], run[count - 1]) > 1.2 * _step(
        *run[count - 1 : count + 1]
    ):
        count -= 1
    return count


def columns_under(headers: Sequence[Row], body: Sequence[Row]) -> list[Box]:
    """A header may stand at the left of a column whose figures stand at its right."""
    columns = columns_in([row for row in body if len(row) > 1] or body)
    names = max(reversed(headers), key=len, default=[])
    if len(names) == len(columns):
        paired = [around(pair) for pair in zip(names, columns, strict=True)]
        if all(left.right < right.left for left, right in pairwise(paired)):
            return paired
    for name in names:
        if any(map(name.shares_column, columns)):
            continue
        at = sum(column.left < name.left for column in columns)
        for near in (at, at - 1):
            is_free = 0 <= near < len(columns) and not any(
                it.shares_column(columns[near]) for row in headers for it in row
            )
            if is_free:
                columns[near] = around([columns[near], name])
                break
    return widened(columns, names)


def header_cells(headers: Sequence[Row], columns: Sequence[Box]) -> list[Cells]:
    """One row, in which a column's header begins with that of its group."""
    if not headers:
        return []
    names = [""] * len(columns)
    for row in reversed(headers):
        upper = _over_repeats(row, names) or _over_columns(row, columns, is_lowest=not any(names))
        names = [run_on(pair) for pair in zip(upper, names, strict=True)]
    return [names]


def _over_repeats(row: Row, names: Cells) -> Cells | None:
    """Each of "2023" and "2024" covers one round of "Sales, Costs, Sales, Costs"."""
    counts = Counter(filter(None, names))
    repeated = [at for at, name in enumerate(names) if counts[name] > 1]
    rounds = max(counts.values(), default=0)
    if not repeated or len(repeated) % rounds or not 0 <= len(row) - rounds <= bool(repeated[0]):
        return None
    upper = [row[0].text if len(row) > rounds else "", *[""] * (len(names) - 1)]
    for position, at in enumerate(repeated):
        upper[at] = row[len(row) - rounds + position * rounds // len(repeated)].text
    return upper


def _over_columns(row: Row, columns: Sequence[Box], *, is_lowest: bool) -> Cells:
    upper = [""] * len(columns)
    for span in row:
        for at in [_place(span, columns)] if is_lowest else _covered(span, columns):
            upper[at] = run_on([upper[at], span.text])
    return upper


def _covered(span: Span, columns: Sequence[Box]) -> list[int]:
    """A group's name lies over several columns, or is centred on two."""
    shared = [at for at, column in enumerate(columns) if span.shares_column(column)]
    if len(shared) > 1:
        return shared
    own = _place(span, columns)
    off = min(
        abs(span.left - columns[own].left),
        abs(span.right - columns[own].right),
        abs(span.centre - columns[own].centre),
    )
    other = own + (1 if span.centre > columns[own].centre else -1)
    is_between = (
        0 < other < len(columns) and not columns[own].left < span.centre < columns[own].right
    )
    return [own, other] if is_between and off > span.height / 2 else [own]


def body_cells(lines: Sequence[Row], columns: Sequence[Box]) -> list[Cells]:
    """A row for each line, but for the lines that a wrapped cell adds."""
    texts = [_over_columns(line, columns, is_lowest=True) for line in lines]
    groups = _set_apart(texts, [_step(above, below) for above, below in pairwise(lines)])
    if len(groups) > 1 and all(map(_is_one_row, groups)):
        return [_merged(group) for group in groups]
    rows: list[Cells] = []
    for first, *rest in groups:
        rows.append(first)
        for line in rest:
            rows[-1:] = (
                [_merged([rows[-1], line])] if _is_rest_of(rows[-1], line) else [rows[-1], line]
            )
    return rows


def _set_apart(lines: Sequence[Cells], steps: Sequence[float]) -> list[list[Cells]]:
    """The lines of one cell are often closer together than rows are."""
    # Cells that are centred in their row stand half a line apart.
    closest = min((step if step > 0.9 else 2 * step for step in steps), default=0)
    groups = [[lines[0]]]
    for line, step in zip(lines[1:], steps, strict=True):
        if step > 1.12 * closest:
            groups.append([])
        groups[-1].append(line)
    return groups


def _is_one_row(lines: Sequence[Cells]) -> bool:
    figures = [sum(map(is_figure, column)) for column in zip(*lines, strict=True)]
    if any(figures[1:]):
        return max(figures) == 1
    starts = [line for line in lines if line[0] and any(line[1:]) and not _runs_on(line)]
    return len(starts) <= 1


def _is_rest_of(row: Cells, line: Cells) -> bool:
    """Where spacing does not tell, a line with no first cell and no new figure is the rest."""
    has_figure = any(map(is_figure, line[1:]))
    if has_figure and any(map(is_figure, row[1:])):
        return False
    if line[0]:
        return _runs_on(line) and not (any(row[1:]) if has_figure else all(line))
    is_full = len(line) > 2 and all(line[1:]) and not has_figure
    return _runs_on(line) or not is_full


def _runs_on(line: Cells) -> bool:
    words = [cell for cell in line if cell and not is_figure(cell)]
    return bool(words) and all(cell[0].islower() for cell in words)


def _merged(lines: Sequence[Cells]) -> Cells:
    return [run_on(column) for column in zip(*lines, strict=True)]


def _place(span: Span, columns: Sequence[Box]) -> int:
    """Text that runs across columns belongs to the first, and a figure to the one it is most in."""
    shared = (at for at, column in enumerate(columns) if span.shares_column(column))
    nearest = max(range(len(columns)), key=lambda at: overlap(span, columns[at]))
    return nearest if is_figure(span.text) else next(shared, nearest)


def _step(above: Row, below: Row) -> float:
    return (below[0].middle - above[0].middle) / above[0].height

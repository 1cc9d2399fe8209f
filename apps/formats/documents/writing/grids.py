"""Tables with merged cells, as a grid in which no value slips out of its row or column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, zip_longest

from apps.core.text import one_line
from apps.formats import tables
from apps.formats.documents import tabular
from apps.formats.documents.types import Block, Kind, Unreadable
from apps.formats.documents.writing.writer import COMMENT, split_notes

_WIDEST_SPAN = 100
_LONGEST_DATA_CELL = 1000
_LONGEST_SUBJECT = 80
_MOST_CELLS = 5_000_000


@dataclass(eq=False)
class Cell:
    """A merged cell is one object, in every place that it covers."""

    blocks: list[Block] = field(default_factory=list)
    width: int = 1
    height: int = 1
    # Word and RTF store the later parts of a merged cell as cells of their own.
    joins_above: bool = False
    joins_left: bool = False


Grid = list[list[Cell]]


def placed(rows: Sequence[Sequence[Cell]]) -> Grid:
    """For rows that list only the cells that begin in them."""
    check_size(sum(_width(cell) for cells in rows for cell in cells))
    grid: Grid = []
    # By column, the cell that reaches down from above, and the row that it ends before.
    hanging: dict[int, tuple[Cell, int]] = {}
    count = 0
    for line, cells in enumerate(rows):
        taken = {column: cell for column, (cell, end) in hanging.items() if end > line}
        hanging = {column: hanging[column] for column in taken}
        column = 0
        for cell in cells:
            while column in taken:
                column += 1
            owner = _owner(
                cell, taken.get(column - 1), grid[-1][column : column + 1] if grid else []
            )
            for _ in range(_width(cell)):
                taken[column], hanging[column] = owner, (owner, line + cell.height)
                column += 1
        grid.append([taken.get(at) or Cell() for at in range(max(taken, default=-1) + 1)])
        check_size(count := count + len(grid[-1]))
    return grid


def _width(cell: Cell) -> int:
    return min(max(cell.width, 1), _WIDEST_SPAN)


def _owner(cell: Cell, left: Cell | None, above: list[Cell]) -> Cell:
    owner = above[0] if cell.joins_above and above else (cell.joins_left and left) or cell
    if owner is not cell:
        # Some programs repeat the text in each part.
        owner.blocks += [] if cell.blocks == owner.blocks[: len(cell.blocks)] else cell.blocks
    return owner


def check_size(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise Unreadable(f"A table is over the limit of {_MOST_CELLS:,} cells.")


def blocks_of(grid: Grid, header_rows: int = 0) -> list[Block]:
    """`header_rows` is how many the file declares. A table for layout gives its cells' blocks."""
    cells = _cells(grid)
    if not header_rows and _is_layout(grid, cells):
        return [block for cell in cells for block in cell.blocks]
    return table_of(grid, header_rows)


def table_of(grid: Grid, header_rows: int = 0) -> list[Block]:
    """The table, and then the notes on its cells."""
    parts = {cell: split_notes(cell.blocks) for cell in _cells(grid) if cell.blocks}
    texts = {cell: " ".join(lines) for cell, (lines, _) in parts.items()}
    stated = _header_depth(grid, header_rows) if 0 < header_rows < len(grid) else None
    rows = _spread(grid, texts, stated or 1)
    if stated is None and not _has_headers(rows):
        rows = [[texts.get(cell, "") for cell, _ in groupby(row)] for row in grid]
        stated = 0 if any(left is right for row in grid for left, right in pairwise(row)) else None
    text = tabular.render_cells(rows, header_rows=stated)
    row_names = {cell: texts.get(row[0], "") for row in reversed(grid) for cell in row}
    notes = [
        _with_subject(note, row_names[cell], texts[cell])
        for cell, (_, found) in parts.items()
        for note in found
    ]
    return [Block(text, Kind.TABLE), *notes] if text else notes


def _cells(grid: Grid) -> list[Cell]:
    return list(dict.fromkeys(cell for row in grid for cell in row))


def _spread(grid: Grid, texts: dict[Cell, str], header_rows: int) -> list[list[str]]:
    """A merged value stands once under each header that it spans, unless it names its row."""
    rows = [[texts.get(cell, "") for cell in row] for row in grid]
    headers = list(zip_longest(*grid[:header_rows]))
    for row, values in zip(grid[header_rows:], rows[header_rows:], strict=True):
        for at in range(1, len(row) if row and row[0] is not row[-1] else 0):
            is_same_column = at < len(headers) and headers[at] == headers[at - 1]
            if row[at] is row[0] or (row[at] is row[at - 1] and is_same_column):
                values[at] = ""
    return rows


def _has_headers(rows: list[list[str]]) -> bool:
    varied = tables.as_rows(enumerate((row for row in rows if len(set(row)) > 1), start=1))
    return any(table.headers for table in tabular.tables_in(varied))


def _with_subject(note: Block, row_name: str, text: str) -> Block:
    """A comment has no mark in its cell to be found by."""
    subject = ", ".join(
        one_line(it)[:_LONGEST_SUBJECT] for it in dict.fromkeys([row_name, text]) if it
    )
    is_unplaced = subject and note.label.startswith(COMMENT)
    return replace(note, text=f"On “{subject}”: {note.text}") if is_unplaced else note


def _header_depth(grid: Grid, declared: int) -> int | None:
    """Often only the top row is marked, though it names groups of the columns in the next."""
    columns = list(zip(grid[declared - 1], grid[declared], strict=False))
    if declared + 1 == len(grid):
        return declared
    if any(upper is lower for upper, lower in columns):
        return declared + 1
    is_divided = any(a[0] is b[0] and a[1] is not b[1] for a, b in pairwise(columns))
    return None if is_divided and declared == 1 else declared


def _is_layout(grid: Grid, cells: list[Cell]) -> bool:
    if all(len({cell for cell in row if cell.blocks}) < 2 for row in grid):
        return True
    if any(block.kind in (Kind.TABLE, Kind.CODE) for cell in cells for block in cell.blocks):
        return True
    if len(grid) == 1 and any(len(cell.blocks) > 1 for cell in cells):
        return True
    long = [it for it in cells if sum(len(block.text) for block in it.blocks) > _LONGEST_DATA_CELL]
    return bool(long) and (len(grid) < 3 or any(map(_has_heading, long)))


def _has_heading(cell: Cell) -> bool:
    return any(block.kind == Kind.HEADING for block in cell.blocks)

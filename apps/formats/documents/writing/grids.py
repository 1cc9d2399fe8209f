"""Tables with merged cells, as a grid in which no value slips out of its row or column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from apps.formats.documents import tabular
from apps.formats.documents.types import Block, Kind, Unreadable
from apps.formats.documents.writing.writer import split_notes

_WIDEST_SPAN = 100
_LONGEST_DATA_CELL = 1000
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
            for _ in range(min(max(cell.width, 1), _WIDEST_SPAN)):
                taken[column], hanging[column] = owner, (owner, line + cell.height)
                column += 1
        grid.append([taken.get(at) or Cell() for at in range(max(taken, default=-1) + 1)])
        check_size(count := count + len(grid[-1]))
    return grid


def _owner(cell: Cell, left: Cell | None, above: list[Cell]) -> Cell:
    owner = above[0] if cell.joins_above and above else (cell.joins_left and left) or cell
    if owner is not cell:
        owner.blocks += [block for block in cell.blocks if block not in owner.blocks]
    return owner


def check_size(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise Unreadable(f"A table is over the limit of {_MOST_CELLS:,} cells.")


def blocks_of(grid: Grid, header_rows: int = 0) -> list[Block]:
    """`header_rows` is how many the file declares. A table for layout gives its cells' blocks."""
    cells = list(dict.fromkeys(cell for row in grid for cell in row))
    if not header_rows and _is_layout(grid, cells):
        return [block for cell in cells for block in cell.blocks]
    return table_of(grid, header_rows)


def table_of(grid: Grid, header_rows: int = 0) -> list[Block]:
    """The table, and then the notes on its cells."""
    parts = {cell: split_notes(cell.blocks) for row in grid for cell in row if cell.blocks}
    texts = {cell: " ".join(lines) for cell, (lines, _) in parts.items()}
    rows = [list(_texts(row, texts, line < max(header_rows, 1))) for line, row in enumerate(grid)]
    stated = _header_depth(grid, header_rows) if 0 < header_rows < len(grid) else None
    text = tabular.render_cells(rows, header_rows=stated)
    notes = [note for _, found in parts.values() for note in found]
    return [Block(text, Kind.TABLE), *notes] if text else notes


def _texts(row: list[Cell], texts: dict[Cell, str], is_header: bool) -> Iterator[str]:
    """A row's name that runs on, such as "Total", is no value of the columns that it covers."""
    is_named = not is_header and bool(row) and row[0] is not row[-1]
    for column, cell in enumerate(row):
        yield "" if is_named and column and cell is row[0] else texts.get(cell, "")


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

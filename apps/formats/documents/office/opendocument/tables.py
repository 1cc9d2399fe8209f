"""OpenDocument tables, in which a row or a cell may stand for thousands like it."""

from collections.abc import Callable, Iterator
from itertools import islice

from apps.formats.documents.types import Block
from apps.formats.documents.writing import grids
from apps.formats.documents.writing.grids import Cell, Grid
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.xml_tree import Element, attribute, attributes, name_of

# Takes a cell and the name of its style.
CellReader = Callable[[Element, str], list[Block]]

_MOST_COLUMNS = 16_384


class Table:
    def __init__(self, table: Element, read: CellReader) -> None:
        self.grid: Grid = []
        self.header_rows = 0
        self._read = read
        # By column, the last merged cell that began in or left of it.
        self._merged: dict[int, Cell] = {}
        self._column_styles = list(islice(_column_styles(table), _MOST_COLUMNS))
        size = 0
        for row in _parts(table, "table-row"):
            cells = self._cells(row)
            if cells and attribute(row, "visibility", "visible") != "visible":
                # A filter or a folded group hides rows that still count.
                cells[-1] = Cell([*cells[-1].blocks, Block("(hidden row)")])
            count = _repeats(row, "rows") if cells else 1
            grids.check_size(size := size + count * len(cells))
            if name_of(row.getparent()) == "table-header-rows" and self.header_rows == len(
                self.grid
            ):
                self.header_rows += count
            self.grid += [cells] * count
        if attribute(table, "use-first-row-styles") == "true":
            self.header_rows = max(self.header_rows, 1)

    def _cells(self, row: Element) -> list[Cell]:
        cells: list[Cell] = []
        column = 0
        for element in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            columns = range(column, min(column + _repeats(element, "columns"), _MOST_COLUMNS))
            column = columns.stop
            found = self._placed(element, row, columns)
            if any(cell.blocks for cell in found):
                cells += [*(Cell() for _ in range(columns.start - len(cells))), *found]
        return cells

    def _placed(self, element: Element, row: Element, columns: range) -> list[Cell]:
        if name_of(element) == "covered-table-cell":
            return [self._merged.get(column) or Cell() for column in columns]
        about = attributes(element)
        inherited = "".join(self._column_styles[columns.start : columns.start + 1])
        style = about.get("style-name") or attribute(row, "default-cell-style-name") or inherited
        cell = Cell(self._read(element, style))
        if "number-columns-spanned" in about or "number-rows-spanned" in about:
            width = min(whole(about.get("number-columns-spanned"), 1), _MOST_COLUMNS)
            self._merged |= dict.fromkeys(range(columns.start, columns.start + width), cell)
        return [cell, *(Cell(cell.blocks) for _ in columns[1:])] if cell.blocks and columns else []


def _parts(parent: Element, name: str) -> Iterator[Element]:
    """Rows and columns may be grouped, to any depth."""
    for element in parent:
        if name_of(element) == name:
            yield element
        elif name_of(element).endswith(("-rows", "-columns", "-group")):
            yield from _parts(element, name)


def _column_styles(table: Element) -> Iterator[str]:
    for column in _parts(table, "table-column"):
        count = min(_repeats(column, "columns"), _MOST_COLUMNS)
        yield from [attribute(column, "default-cell-style-name")] * count


def _repeats(element: Element, what: str) -> int:
    return max(whole(attribute(element, f"number-{what}-repeated"), 1), 1)

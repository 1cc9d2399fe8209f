"""RTF has no tables, only rows that say where their cells end."""

from bisect import bisect
from dataclasses import dataclass, field, replace
from itertools import pairwise

from apps.formats.documents.rtf.groups import Word
from apps.formats.documents.types import Block
from apps.formats.documents.writing import grids
from apps.formats.documents.writing.grids import Cell


@dataclass
class _Layout:
    edges: list[int] = field(default_factory=lambda: [0])
    # One more than there are cells, since a cell's flags come before its edge.
    cells: list[Cell] = field(default_factory=lambda: [Cell()])
    is_header: bool = False


class Table:
    def __init__(self) -> None:
        self.is_in_row = False
        self.cell: list[Block] = []
        self._row: list[list[Block]] = []
        self._rows: list[tuple[_Layout, list[list[Block]]]] = []
        self._layout = _Layout()

    def define(self, word: Word) -> None:
        match word.name:
            case "trowd":
                self._layout, self.is_in_row = _Layout(), True
            case "trhdr":
                self._layout.is_header = True
            case "trleft":
                self._layout.edges[0] = word.number or 0
            case "clvmrg":
                self._layout.cells[-1].joins_above = True
            case "clmrg":
                self._layout.cells[-1].joins_left = True
            case "cellx":
                self._layout.edges.append(word.number or 0)
                self._layout.cells.append(Cell())

    def end_cell(self) -> None:
        self._row.append(self.cell)
        self.cell = []

    def end_row(self) -> None:
        if any(self._row):
            self._rows.append((self._layout, self._row))
        self._row, self.is_in_row = [], False

    def take(self) -> list[Block]:
        """The rows so far as a table, and any text that no cell closed."""
        if self._row:
            self.end_row()
        rows, loose, self._rows, self.cell = self._rows, self.cell, [], []
        if not rows:
            return loose
        finest = max((layout.edges for layout, _ in rows), key=len)
        middles = sorted((left + right) / 2 for left, right in pairwise(finest))
        grid = grids.placed([_cells(layout, row, middles) for layout, row in rows])
        header_rows = next((at for at, (it, _) in enumerate(rows) if not it.is_header), 0)
        return [*grids.blocks_of(grid, header_rows), *loose]


def _cells(layout: _Layout, row: list[list[Block]], middles: list[float]) -> list[Cell]:
    """A cell spans the columns whose middles lie in it."""
    spans = [
        bisect(middles, right) - bisect(middles, left) for left, right in pairwise(layout.edges)
    ]
    if len(spans) != len(row):
        return [Cell(blocks) for blocks in row]
    widths = spans if len(row) < len(middles) else [1] * len(row)
    parts = zip(layout.cells, row, widths, strict=False)
    return [replace(cell, blocks=blocks, width=width) for cell, blocks, width in parts]

"""A workbook as a document: each sheet's tables and comments under its name."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from xlsxwriter.utility import xl_rowcol_to_cell

from apps.core.text import clean, one_line
from apps.formats import numbers, tables, workbooks
from apps.formats.documents import tabular
from apps.formats.documents.file_types import LARGEST_LOGO_BYTES
from apps.formats.documents.left_out import STRUCK, listed
from apps.formats.documents.types import Block, Extracted, Kind, Limits
from apps.formats.documents.writing import scripts
from apps.formats.documents.writing.scripts import Script
from apps.formats.sheet_layout.types import Comment, Layout, Place, Run
from apps.formats.tables import Row
from apps.formats.workbooks import Cell, Grid

# By row and column, the cells that hold anything.
Texts = dict[int, dict[int, str]]

_SCRIPTS = {"superscript": Script.RAISED, "subscript": Script.LOWERED}
_LONGEST_CELL_IN_NOTE = 80


def read_workbook(content: bytes, limits: Limits) -> Extracted:
    with workbooks.opened(content, max_unpacked_mb=limits.unpacked_mb, with_links=False) as grids:
        sheets = [_sheet(grid) for grid in grids]
    warnings = dict.fromkeys(warning for sheet in sheets for warning in sheet.warnings)
    return Extracted([block for sheet in sheets for block in sheet.blocks], list(warnings))


def _sheet(grid: Grid) -> Extracted:
    layout = grid.read_layout()
    texts, has_struck = _texts(grid, layout)
    # Leaving out the columns with nothing of their own undoes merges that only widen a cell.
    columns = sorted({column for row in texts.values() for column in row})
    blocks = [
        *_tables(_rows(texts, columns, layout), columns, layout),
        *map(Block, layout.text_boxes),
    ]
    name = f"{grid.name} (hidden sheet)" if grid.is_hidden else grid.name
    warnings = [STRUCK] * has_struck + list(_unread(grid.name, layout))
    return Extracted([Block(name, Kind.HEADING), *blocks] if blocks else [], warnings)


def _texts(grid: Grid, layout: Layout) -> tuple[Texts, bool]:
    """Also whether anything was struck out."""
    texts: Texts = defaultdict(dict)
    has_struck, count, unsaved = False, 0, set(layout.unsaved_formulas)
    for line, row in enumerate(grid.rows, start=1):
        tables.check_cell_count(count := count + len(row))
        for column, cell in enumerate(row, start=1):
            if cell.value == "" or (line, column) in unsaved:
                continue
            runs = layout.runs.get((line, column)) or _runs(cell)
            kept = [run for run in runs if not _is_struck(run, cell)]
            has_struck = has_struck or len(kept) < len(runs)
            if text := clean(_joined(kept)).strip():
                texts[line][column] = text
    return texts, has_struck


def _runs(cell: Cell) -> Sequence[Run]:
    return cell.runs or [Run(numbers.meant(cell.value, cell.number_format))]


def _is_struck(run: Run, cell: Cell) -> bool:
    return cell.is_struck if run.is_struck is None else run.is_struck


def _joined(runs: Sequence[Run]) -> str:
    if len(runs) == 1:
        return runs[0].text
    return scripts.joined((run.text, _SCRIPTS.get(run.script, Script.NONE)) for run in runs)


def _rows(texts: Texts, columns: list[int], layout: Layout) -> list[Row]:
    tables.check_cell_count(len(texts) * len(columns))
    banners = _fill_merged(texts, columns, layout.merged)
    rows = tables.as_rows(
        (line, [row.get(column, "") for column in columns]) for line, row in texts.items()
    )
    return [replace(row, is_banner=True) if row.line in banners else row for row in rows]


def _fill_merged(texts: Texts, columns: list[int], merged: list[tuple[Place, Place]]) -> set[int]:
    """Repeats a merged cell's text in the cells that it covers. Returns the lines of banners."""
    lines = list(texts)
    ranges = [
        (first, _between(lines, first[0], last[0]), _between(columns, first[1], last[1]))
        for first, last in merged
        if first[1] in texts.get(first[0], {})
    ]
    tables.check_cell_count(sum(len(down) * len(across) for _, down, across in ranges))
    starts = Counter(top for (top, _), down, across in ranges if len(down) * len(across) > 1)
    banners = set()
    for (top, left), down, across in ranges:
        row = texts[top]
        if len(down) == starts[top] == 1 < len(across) and across.start == 0:
            # A title, or a label such as "Total", belongs to none of the columns that it covers.
            if len(row) == 1 or len(across) > len(columns) / 2:
                banners.add(top)
            continue
        for line, column in product(down, across):
            texts[lines[line]].setdefault(columns[column], row[left])
    return banners


def _between(ordered: list[int], first: int, last: int) -> range:
    return range(bisect_left(ordered, first), bisect_right(ordered, last))


def _tables(rows: list[Row], columns: list[int], layout: Layout) -> Iterator[Block]:
    """Each table is followed by the comments on it."""
    comments = deque(sorted(filter(attrgetter("text"), layout.comments), key=attrgetter("place")))
    found = tabular.tables_in(rows)
    positions = {column: at for at, column in enumerate(columns)}
    for table in found:
        if text := replace(table, body=[_marked(row, columns, layout) for row in table.body]).text:
            yield Block(text, Kind.TABLE)
        body = {row.line: row for row in table.body}
        while comments and (table is found[-1] or comments[0].place[0] <= table.body[-1].line):
            line, column = comments[0].place
            subject = _subject(table.headers, body.get(line), positions.get(column))
            yield _note(comments.popleft(), subject)


def _marked(row: Row, columns: list[int], layout: Layout) -> Row:
    """Hidden cells are kept, since a filter or a folded group hides rows that still count."""
    if row.line in layout.hidden_rows:
        return replace(row, cells=(*row.cells[:-1], f"{row.cells[-1]} (hidden row)"))
    if not layout.hidden_columns:
        return row
    cells = (
        f"{cell} (hidden)" if cell and column in layout.hidden_columns else cell
        for cell, column in zip(row.cells, columns, strict=False)
    )
    return replace(row, cells=tuple(cells))


def _subject(headers: Sequence[str], row: Row | None, position: int | None) -> str:
    """What a cell is about: the first cell of its row, and its own header and value."""
    cells = row.cells if row else ()
    first = next(filter(None, cells[:position]), "")
    own = [it[position] for it in (headers, cells) if position is not None and position < len(it)]
    parts = [first, ": ".join(filter(None, own if row else ()))]
    return ", ".join(one_line(part)[:_LONGEST_CELL_IN_NOTE] for part in parts if part)


def _note(comment: Comment, subject: str) -> Block:
    author = comment.author.strip()
    # Excel opens a comment with its author's name.
    text = one_line(comment.text.removeprefix(f"{author}:"))
    cell = f"{_address(comment.place)} ({subject})" if subject else _address(comment.place)
    label = f"Comment by {author}" if author else "Comment"
    return Block(f"On cell {cell}: {text}", Kind.NOTE, label=label)


def _unread(name: str, layout: Layout) -> Iterator[str]:
    if formulas := layout.unsaved_formulas:
        cells = listed(map(_address, formulas))
        yield (
            f"In the sheet “{name}”, formulas with no saved value were left out: {cells}."
            " Open the file in a spreadsheet program and save it again."
        )
    if any(size > LARGEST_LOGO_BYTES for size in layout.picture_sizes):
        yield f"A picture in the sheet “{name}” was not read."
    if layout.has_objects:
        yield f"An embedded object in the sheet “{name}” was not read."


def _address(place: Place) -> str:
    return str(xl_rowcol_to_cell(place[0] - 1, place[1] - 1))

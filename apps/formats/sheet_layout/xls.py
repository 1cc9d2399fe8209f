"""An xls sheet's layout, from what xlrd has read."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import olefile
import xlrd

from apps.formats.sheet_layout.types import Comment, Layout, Place, Run

_SCRIPTS = {1: "superscript", 2: "subscript"}
_FORMULA_RECORD = 6
_NO_RESULT = b"\3\0\0\0\0\0\xff\xff"


def layout_of(sheet: Any, content: bytes) -> Layout:
    blanks = list(_empty_texts(sheet))
    return Layout(
        merged=[
            ((top + 1, left + 1), (bottom, right))
            for top, bottom, left, right in sheet.merged_cells
        ],
        hidden_rows={at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden},
        hidden_columns={at + 1 for at, column in sheet.colinfo_map.items() if column.hidden},
        runs={
            (line + 1, at + 1): tuple(_runs(sheet.cell_value(line, at), starts, sheet.book))
            for (line, at), starts in sheet.rich_text_runlist_map.items()
        },
        unsaved_formulas=blanks if blanks and _was_never_calculated(content) else [],
        comments=[
            Comment((line + 1, at + 1), note.author, note.text)
            for (line, at), note in sheet.cell_note_map.items()
        ],
    )


def _runs(text: str, starts: list[tuple[int, int]], book: Any) -> Iterator[Run]:
    """Each run starts at a count of UTF-16 units."""
    units = text.encode("utf-16-le", "surrogatepass")
    for (start, index), (end, _) in pairwise([(0, None), *starts, (len(units), None)]):
        part = units[2 * start : 2 * end].decode("utf-16-le", "ignore")
        if index is None:
            yield Run(part)
        else:
            font = book.font_list[index]
            yield Run(part, bool(font.struck_out), _SCRIPTS.get(font.escapement, ""))


def _empty_texts(sheet: Any) -> Iterator[Place]:
    for line, row in enumerate(sheet.get_rows(), start=1):
        for column, cell in enumerate(row, start=1):
            if cell.ctype == xlrd.XL_CELL_TEXT and not cell.value:
                yield line, column


def _was_never_calculated(content: bytes) -> bool:
    """A missing result is stored as an empty text, and xlrd does not tell formulas from values."""
    with olefile.OleFileIO(content) as file:
        records = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    position, results = 0, set()
    while position + 4 <= len(records):
        kind, length = struct.unpack_from("<HH", records, position)
        if kind == _FORMULA_RECORD:
            results.add(records[position + 10 : position + 18])
        position += 4 + length
    return results == {_NO_RESULT}

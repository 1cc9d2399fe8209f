"""The cells of xlsx and xls files, with their number formats, links and telling fonts."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from apps.core.errors import AppError, Invalid
from apps.formats import containers, numbers
from apps.formats.sheet_layout.types import Layout, Run, runs_of, unescaped

_STRING = r'"(?:[^"]|"")*"'
_TERM = re.compile(rf"{_STRING}|\$?[A-Z]{{1,3}}\$?[1-9]\d*", re.IGNORECASE)
_JOINED = rf"(?:{_TERM.pattern})(?:\s*&\s*(?:{_TERM.pattern}))*"
_LINK_FORMULA = re.compile(rf"=\s*HYPERLINK\(\s*({_JOINED})\s*(?:[,;]\s*(.*?)\s*)?\)", re.I | re.S)


class Cell(NamedTuple):
    value: object
    number_format: str = ""
    # Empty if the cell has a link whose address only a spreadsheet could work out.
    link: str | None = None
    is_struck: bool = False
    # The parts of a text in several fonts.
    runs: tuple[Run, ...] = ()


@dataclass(frozen=True)
class Grid:
    name: str
    rows: Iterator[list[Cell]]
    is_hidden: bool
    read_layout: Callable[[], Layout]


@contextmanager
def opened(content: bytes, *, max_unpacked_mb: int, with_links: bool) -> Iterator[Iterator[Grid]]:
    """Rows are read as they are asked for, so ask inside the block."""
    containers.refuse_if_encrypted(content)
    try:
        if not containers.is_zip(content):
            yield _xls_grids(content)
            return
        with containers.open_zip(content, max_unpacked_mb=max_unpacked_mb) as archive:
            with_links = with_links and _has_links(archive)
        with warnings.catch_warnings(action="ignore"):
            yield _xlsx_grids(containers.as_transitional(content), with_links)
    except (AppError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in its reader.
        if "encrypted" in str(error):
            raise containers.needs_password() from error
        raise Invalid("The workbook is damaged, or is not an xlsx or xls file.") from error


def _has_links(archive: zipfile.ZipFile) -> bool:
    sheets = (name for name in archive.namelist() if "worksheets/" in name)
    return any(b"hyperlink" in archive.read(name).lower() for name in sheets)


def _xlsx_grids(content: bytes, with_links: bool) -> Iterator[Grid]:
    import openpyxl

    from apps.formats.sheet_layout import xlsx

    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True, rich_text=True
    )
    package = xlsx.Package(content)
    # The quick way of reading shows neither links nor formulas.
    whole = openpyxl.load_workbook(io.BytesIO(content)) if with_links else None
    for sheet in book.worksheets:
        # Some writers state a wrong size, which would cut rows off.
        sheet.reset_dimensions()
        rows = ([_xlsx_cell(cell) for cell in row] for row in sheet.iter_rows())
        linked = _linked_rows(rows, whole[sheet.title]) if whole else rows
        layout = partial(package.layout_of, sheet.title)
        yield Grid(sheet.title, linked, sheet.sheet_state != "visible", layout)


def _xlsx_cell(cell: Any) -> Cell:
    if cell.value is None:
        return Cell("")
    is_struck = cell.has_style and bool(cell.font.strike)
    if isinstance(cell.value, list):
        runs = runs_of(cell.value)
        return Cell("".join(run.text for run in runs), is_struck=is_struck, runs=runs)
    if isinstance(cell.value, str):
        return Cell(unescaped(cell.value), is_struck=is_struck)
    return Cell(cell.value, cell.number_format or "", is_struck=is_struck)


def _linked_rows(rows: Iterator[list[Cell]], sheet: Any) -> Iterator[list[Cell]]:
    for line, row in enumerate(rows, 1):
        yield [_linked(cell, sheet.cell(line, column)) for column, cell in enumerate(row, 1)]


def _linked(cell: Cell, source: Any) -> Cell:
    if (link := source.hyperlink) and link.target:
        return cell._replace(link=_address(link.target, link.location))
    if source.data_type != "f" or "HYPERLINK(" not in str(source.value).upper():
        return cell
    if not (call := _LINK_FORMULA.fullmatch(source.value)):
        return cell._replace(link="")
    address = _evaluated(call[1], source.parent)
    if address.startswith("#"):  # A place in the workbook.
        return cell
    # Programs that write formulas store no result for them, or a zero.
    label = cell.value or _evaluated(call[2] or call[1], source.parent) or address
    return Cell(label, cell.number_format, address)


def _evaluated(expression: str, sheet: Any) -> str:
    """Texts and plain cells joined by `&`. Anything else comes out empty."""
    if not re.fullmatch(_JOINED, expression, re.IGNORECASE):
        return ""
    parts = []
    for term in _TERM.findall(expression):
        if term.startswith('"'):
            parts.append(term[1:-1].replace('""', '"'))
        elif (cell := sheet[term.replace("$", "")]).data_type == "f":
            return ""
        else:
            parts.append("" if cell.value is None else str(cell.value))
    return "".join(parts)


def _address(target: str, fragment: str | None) -> str:
    return f"{target}#{fragment}" if fragment else target


def _xls_grids(content: bytes) -> Iterator[Grid]:
    import xlrd

    from apps.formats.sheet_layout import xls

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    for sheet in book.sheets():
        layout = partial(xls.layout_of, sheet, content)
        yield Grid(sheet.name, _xls_rows(sheet, book), bool(sheet.visibility), layout)


def _xls_rows(sheet: Any, book: Any) -> Iterator[list[Cell]]:
    links = {
        place: _address(link.url_or_path, link.textmark)
        for place, link in sheet.hyperlink_map.items()
        if link.type == "url"
    }
    for line, row in enumerate(sheet.get_rows()):
        yield [_xls_cell(cell, book, links.get((line, at))) for at, cell in enumerate(row)]


def _xls_cell(cell: Any, book: Any, link: str | None) -> Cell:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Cell(xlrd.error_text_from_code[cell.value])
    style = book.xf_list[cell.xf_index]
    is_struck = bool(book.font_list[style.font_index].struck_out)
    if cell.ctype not in (xlrd.XL_CELL_DATE, xlrd.XL_CELL_NUMBER):
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        return Cell(value, "", link, is_struck)
    value, number_format = cell.value, book.format_map[style.format_key].format_str or ""
    if numbers.is_duration(number_format):
        value = timedelta(seconds=round(value * 86_400, 3))
    elif cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    return Cell(value, number_format, link, is_struck)

"""Rows of text from delimited files and workbooks, as people really save them."""

import csv
import io
import re
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from apps.core.errors import AppError, Invalid
from apps.core.text import clean
from apps.formats import containers

_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# CleverCSV's time grows faster than its sample, and it sets a global limit while it works.
_SAMPLE_CHARACTERS = 4000
_SNIFFING = threading.Lock()
_CURRENCY = re.compile(r"\[\$([^\]-]+)|([$€£¥₹])(?!-)")
_MOST_CELLS = 20_000_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    # Where the row starts, as an editor or a spreadsheet numbers it.
    line: int
    # Stripped, and without the empty cells at the end.
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    is_hidden: bool = False


def is_workbook(content: bytes) -> bool:
    return containers.is_zip(content) or containers.is_compound(content)


def parse_delimited(text: str, *, expected: Collection[str] = ()) -> list[Row]:
    """Rows that hold anything. A line with the `expected` headers, in lower case, is the sample."""
    if declared := _SEPARATOR_LINE.match(text):
        return as_rows(_records("\n" + text[declared.end() :], declared[1]))
    sample = text[:_SAMPLE_CHARACTERS]
    headers = (line for line in sample.splitlines() if expected and _holds(line, expected))
    return as_rows(_records(text, _separator(next(headers, sample))))


def read_workbook(content: bytes, *, max_unpacked_mb: int = 250) -> list[Sheet]:
    """The sheets of an xlsx or xls file, with numbers and dates as text."""
    containers.refuse_if_encrypted(content)
    try:
        if not containers.is_zip(content):
            return _read_xls(content)
        containers.open_zip(content, max_unpacked_mb=max_unpacked_mb).close()
        return _read_xlsx(content)
    except (AppError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in its reader.
        if "encrypted" in str(error):
            raise containers.needs_password() from error
        raise Invalid("The workbook is damaged, or is not an xlsx or xls file.") from error


def _holds(line: str, headers: Collection[str]) -> bool:
    return {cell.strip(' "') for cell in re.split(f"[{_SEPARATORS}]", line.lower())} >= set(headers)


def _separator(sample: str) -> str:
    import clevercsv  # Slow to load, and most files that hold tables are not delimited.

    with _SNIFFING:
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _records(text: str, separator: str) -> Iterator[tuple[int, Sequence[str]]]:
    # An unclosed quote would silently swallow the rows after it, and this marker with them.
    source, line = io.StringIO(f"{text}\n\0"), 1
    reader = csv.reader(source, delimiter=separator, skipinitialspace=separator != " ")
    for cells in reader:
        if cells and cells[-1].endswith("\n\0"):
            raise Invalid(f"Line {line} opens a quote that is never closed.", code="open_quote")
        yield line, cells
        line = reader.line_num + 1


def as_rows(records: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    rows, cell_count = [], 0
    for line, record in records:
        if (cell_count := cell_count + len(record)) > _MOST_CELLS:
            raise Invalid(f"The table is over the limit of {_MOST_CELLS:,} cells.")
        cells = [clean(cell).strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, tuple(cells)))
    return rows


def _read_xlsx(content: bytes) -> list[Sheet]:
    import openpyxl

    sheets = []
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            # Some writers state a wrong size, which would cut rows off.
            sheet.reset_dimensions()
            records = ([_xlsx_text(cell) for cell in row] for row in sheet.iter_rows())
            is_hidden = sheet.sheet_state != "visible"
            sheets.append(Sheet(sheet.title, as_rows(enumerate(records, start=1)), is_hidden))
    return sheets


def _xlsx_text(cell: Any) -> str:
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "").replace("\r\n", "\n")
    return "" if cell.value is None else _shown(cell.value, cell.number_format or "")


def _read_xls(content: bytes) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return _shown(moment.time() if cell.value < 1 else moment, "")
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = book.format_map[book.xf_list[cell.xf_index].format_key]
            return _shown(cell.value, number_format.format_str or "")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        return _shown(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, "")

    return [
        Sheet(
            sheet.name,
            as_rows(enumerate(([text(cell) for cell in row] for row in sheet.get_rows()), start=1)),
            is_hidden=bool(sheet.visibility),
        )
        for sheet in book.sheets()
    ]


def _shown(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _shown_number(value, number_format)
        case datetime():
            return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    return str(value)


def _shown_number(value: float, number_format: str) -> str:
    """Keeps what a format adds to the meaning: a percent sign, leading zeros or a currency."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return f"{value * 100:.12g}%"
    digits = str(int(value)) if value == int(value) else f"{value:.15g}"
    if re.fullmatch("0+", number_format):
        return digits.zfill(len(number_format))
    currency = _CURRENCY.search(number_format)
    return f"{digits} {currency[1] or currency[2]}" if currency else digits

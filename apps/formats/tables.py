"""Rows of text from delimited files and workbooks, as people really save them."""

import csv
import io
import re
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from apps.core.errors import Invalid
from apps.core.text import clean
from apps.formats import containers, numbers, workbooks
from apps.formats.workbooks import Cell

_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# CleverCSV's time grows faster than its sample, and it sets a global limit while it works.
_SAMPLE_CHARACTERS = 4000
_SNIFFING = threading.Lock()
_MOST_CELLS = 20_000_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    # Where the row starts, as an editor or a spreadsheet numbers it.
    line: int
    # Stripped, and without the empty cells at the end.
    cells: tuple[str, ...]
    # By column, a workbook's cells that have a number format or a link, if they were asked for.
    details: Mapping[int, Cell] = field(default_factory=dict, compare=False)
    # Opens with a cell merged across most of its table, such as a title, so it holds no headers.
    is_banner: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    is_hidden: bool = False


def is_workbook(content: bytes) -> bool:
    return containers.is_zip(content) or containers.is_compound(content)


def parse_delimited(
    text: str, *, expected: Collection[str] = (), as_spreadsheet: bool = False
) -> list[Row]:
    """Rows that hold anything. A line with the `expected` headers, in lower case, is the sample.

    Rows are numbered by their lines, or as a spreadsheet does, where line breaks add no rows.
    """
    return list(delimited_rows(io.StringIO(text), expected=expected, as_spreadsheet=as_spreadsheet))


def delimited_rows(
    lines: Iterator[str], *, expected: Collection[str] = (), as_spreadsheet: bool = False
) -> Iterator[Row]:
    """`parse_delimited`, a row at a time. The lines keep their ends."""
    opening = ""
    while len(opening) < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        opening += line
    if declared := _SEPARATOR_LINE.match(opening):
        # A spreadsheet does not show this line.
        opening = ("" if as_spreadsheet else "\n") + opening[declared.end() :]
        separator = declared[1]
    else:
        sample = opening[:_SAMPLE_CHARACTERS]
        headers = (line for line in sample.splitlines() if expected and _holds(line, expected))
        separator = _separator(next(headers, sample))
    return _rows(_records(chain(io.StringIO(opening), lines), separator, as_spreadsheet))


def read_workbook(
    content: bytes, *, max_unpacked_mb: int = 250, with_details: bool = False
) -> list[Sheet]:
    """The sheets of an xlsx or xls file, with numbers and dates as plain text."""
    read = _detailed_rows if with_details else _plain_rows
    with workbooks.opened(
        content, max_unpacked_mb=max_unpacked_mb, with_links=with_details
    ) as grids:
        return [Sheet(grid.name, read(grid.rows), grid.is_hidden) for grid in grids]


def split_line(line: str) -> list[str]:
    """At every usual separator: good enough to know a line of headers."""
    return [cell.strip(' "') for cell in re.split(f"[{_SEPARATORS}]", line)]


def _holds(line: str, headers: Collection[str]) -> bool:
    return set(split_line(line.lower())) >= set(headers)


def _separator(sample: str) -> str:
    import clevercsv  # Slow to load, and most files that hold tables are not delimited.

    with _SNIFFING:
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _records(
    lines: Iterable[str], separator: str, as_spreadsheet: bool
) -> Iterator[tuple[int, Sequence[str]]]:
    # An unclosed quote would silently swallow the rows after it, and this marker with them.
    source, line = chain(lines, ["\n", "\0"]), 1
    reader = csv.reader(source, delimiter=separator, skipinitialspace=separator != " ")
    for cells in reader:
        if cells and cells[-1].endswith("\n\0"):
            unit = "Row" if as_spreadsheet else "Line"
            raise Invalid(f"{unit} {line} opens a quote that is never closed.", code="open_quote")
        yield line, cells
        line = (line if as_spreadsheet else reader.line_num) + 1


def as_rows(records: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    return list(_rows(records))


def _rows(records: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    cell_count = 0
    for line, record in records:
        check_cell_count(cell_count := cell_count + len(record))
        cells = [clean(cell).strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, tuple(cells))


def check_cell_count(count: int) -> None:
    if count > _MOST_CELLS:
        raise Invalid(f"The table is over the limit of {_MOST_CELLS:,} cells.")


def _plain_rows(grid: Iterable[list[Cell]]) -> list[Row]:
    texts = ([numbers.plain(cell.value, cell.number_format) for cell in row] for row in grid)
    return as_rows(enumerate(texts, start=1))


def _detailed_rows(grid: Iterable[list[Cell]]) -> list[Row]:
    details: dict[int, dict[int, Cell]] = {}

    def noted() -> Iterator[list[Cell]]:
        for line, row in enumerate(grid, start=1):
            details[line] = {
                at: it for at, it in enumerate(row) if it.number_format or it.link is not None
            }
            yield row

    return [replace(row, details=details[row.line]) for row in _plain_rows(noted())]

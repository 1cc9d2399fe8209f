"""Named records from JSON, delimited text or a workbook, told apart by their content."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypeVar

from apps.core.errors import Invalid
from apps.formats import cells, decoding, tables

T = TypeVar("T")

_MOST_PROBLEMS_SHOWN = 20
_FENCED = re.compile(r"```\w*(\n.*)\n```", re.DOTALL)


@dataclass(frozen=True)
class Columns:
    # By field, the headings that mean it, as lower-case letters alone.
    spellings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    # The fields that hold several texts, in one cell or in numbered columns.
    lists: Sequence[str]

    def field_named(self, heading: str) -> str | None:
        """Case, spacing and punctuation are ignored, and "Phrasing 2" is more phrasings."""
        letters = re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", heading).lower())
        for name, known in self.spellings.items():
            if (letters.rstrip("0123456789") if name in self.lists else letters) in known:
                return name
        return None

    def __str__(self) -> str:
        return " and ".join(f"“{name}”" for name in self.required)


@dataclass(frozen=True)
class Record:
    """Holds only the fields that the file has. `place` is such as "Row 7"."""

    place: str
    texts: Mapping[str, str] = field(default_factory=dict)
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Why it could not be read. `parse_all` reports it with the other rows' problems.
    problem: str = ""


@dataclass(frozen=True)
class RecordFile:
    records: Sequence[Record]
    warnings: Sequence[str]


class BadRows(Invalid):
    code = "invalid_rows"

    def __init__(self, problems: Sequence[str]) -> None:
        shown = list(problems[:_MOST_PROBLEMS_SHOWN])
        if hidden := len(problems) - len(shown):
            shown.append(f"And {hidden:,} more.")
        super().__init__("\n".join(["Nothing was written.", *shown]))
        self.problems = shown
        self.details = {"problems": shown}


def read_records(content: bytes, columns: Columns) -> RecordFile:
    if tables.is_workbook(content):
        sheets = {it.name: it.rows for it in tables.read_workbook(content) if not it.is_hidden}
        return _from_tables(sheets, columns)
    decoded = decoding.detect(content)
    file = _from_text(_without_code_fence(decoded.text), columns)
    return replace(file, warnings=[*decoded.warnings, *file.warnings])


def from_json(items: Any, columns: Columns) -> RecordFile:
    if not isinstance(items, list):
        raise Invalid(f"The JSON must be a list of objects with {columns}.")
    records = [_json_record(f"Row {number}", it, columns) for number, it in enumerate(items, 1)]
    keys = {key for item in items if isinstance(item, dict) for key in item}
    return _file(records, sorted(keys), columns)


def parse_all(records: Iterable[Record], parse: Callable[[Record], T]) -> list[T]:
    """Whatever `parse` finds invalid is raised together, each problem with its row."""
    parsed, problems = [], []
    for record in records:
        try:
            if record.problem:
                raise Invalid(record.problem)
            parsed.append(parse(record))
        except Invalid as error:
            problems.append(f"{record.place}: {error.message}")
    if problems:
        raise BadRows(problems)
    return parsed


def _without_code_fence(text: str) -> str:
    """A file copied from a chat may still be fenced. Line numbers are kept."""
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] if fenced else text


def _from_text(text: str, columns: Columns) -> RecordFile:
    if not text.strip():
        raise Invalid("The file is empty: it has no rows.")
    if text.lstrip().startswith(("[", "{")):
        try:
            return from_json(json.loads(text, strict=False), columns)
        except (ValueError, RecursionError) as error:
            # A table's title may start with a bracket too.
            if not _from_header(_delimited(text, columns), columns):
                raise Invalid(f"The file is not valid JSON: {error}.") from error
    return _from_tables({"": _delimited(text, columns)}, columns)


def _json_record(place: str, item: Any, columns: Columns) -> Record:
    if not isinstance(item, dict):
        return Record(place, problem=f"Expected an object with {columns}.")
    return _record(place, [(columns.field_named(key), item[key]) for key in item], columns)


def _delimited(text: str, columns: Columns) -> list[tables.Row]:
    rows = tables.parse_delimited(text, expected=columns.required)
    return [tables.Row(row.line, tuple(map(cells.undo_defuse, row.cells))) for row in rows]


def _from_tables(sheets: Mapping[str, Sequence[tables.Row]], columns: Columns) -> RecordFile:
    found = {name: table for name, rows in sheets.items() if (table := _from_header(rows, columns))}
    if not found:
        raise Invalid(f"The file is not a JSON list, and has no rows under {columns} headings.")
    records: list[Record] = []
    for name, rows in found.items():
        prefix = f"Sheet “{name}”, row" if len(found) > 1 else "Row"
        records += _table_records(prefix, rows, columns)
    return _file(records, [cell for rows in found.values() for cell in rows[0].cells], columns)


def _from_header(rows: Sequence[tables.Row], columns: Columns) -> Sequence[tables.Row]:
    """The rows without the titles above the headings, or none if there are no headings."""
    for at, row in enumerate(rows):
        if set(map(columns.field_named, row.cells)).issuperset(columns.required):
            return rows[at:]
    return []


def _table_records(prefix: str, rows: Sequence[tables.Row], columns: Columns) -> Iterator[Record]:
    # Tables that were pasted together repeat these, perhaps in another order.
    headings = {it.lower() for it in rows[0].cells if columns.field_named(it) in columns.required}
    fields: list[str | None] = []
    for row in rows:
        place = f"{prefix} {row.line}"
        if headings <= {cell.lower() for cell in row.cells}:
            fields = _fields(place, row, columns)
        elif len(row.cells) > len(fields):
            problem = "There are more cells than headings. Is a separator unquoted?"
            yield Record(place, problem=problem)
        else:
            yield _record(place, zip_longest(fields, row.cells), columns)


def _fields(place: str, header: tables.Row, columns: Columns) -> list[str | None]:
    fields = list(map(columns.field_named, header.cells))
    for name in columns.spellings:
        if name not in columns.lists and (count := fields.count(name)) > 1:
            raise Invalid(f"{place} has {count} “{name}” columns. Keep one.")
    return fields


def _record(place: str, values: Iterable[tuple[str | None, Any]], columns: Columns) -> Record:
    texts: dict[str, str] = {}
    lists: dict[str, tuple[str, ...]] = {}
    for name, value in values:
        try:
            if name and name in columns.lists:
                items = value if isinstance(value, list) else cells.split_list(_text(value))
                lists[name] = (*lists.get(name, ()), *map(_text, items))
            elif name:
                texts[name] = _text(value)
        except ValueError as error:
            return Record(place, problem=f"{name}: {error}")
    return Record(place, texts, lists)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("Expected text, not a list or an object.")
    return "" if value is None else str(value)


def _file(records: Sequence[Record], headings: Sequence[str], columns: Columns) -> RecordFile:
    if not records:
        raise Invalid("The file has no entries.")
    ignored = dict.fromkeys(f"“{it}”" for it in headings if it and not columns.field_named(it))
    return RecordFile(records, [f"Ignored columns: {', '.join(ignored)}."] if ignored else [])

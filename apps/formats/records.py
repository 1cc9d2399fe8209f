"""Named records from JSON, delimited text, a workbook or a page, told apart by their content."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypeVar

from apps.core.errors import Invalid
from apps.core.nesting import load_json
from apps.formats import cells, decoding, markdown, numbers, tables
from apps.formats.pages import questions

T = TypeVar("T")

_MOST_PROBLEMS_SHOWN = 20
_MOST_TITLE_LINES = 500
_UNWRITTEN = "Nothing was written."
_FENCED = re.compile(r"```\w*(\n.*)\n```", re.DOTALL)
_OPEN_CELL = re.compile(r'[,;\t|:] *"(?:[^"]|"")*\Z')
# The field that says how to read the Markdown fields, where guessing would go wrong.
FORMAT = "answer_format"
_CONVERTERS: dict[str, Callable[[str], str]] = {
    "": markdown.without_html,
    "html": markdown.from_html,
    "markdown": str,
    "text": str,
}


@dataclass(frozen=True)
class Columns:
    # By field, the headings that mean it, as lower-case letters alone.
    spellings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    # The fields that hold several texts, in one cell or in numbered columns.
    lists: Sequence[str]
    # A table needs one of these too.
    one_of: Sequence[str] = ()
    # The fields in which HTML and a cell's link become Markdown.
    markdown: Sequence[str] = ()
    # The fields that take a cell's value, however the workbook shows it.
    values: Sequence[str] = ()
    # Whether a page whose headings are questions will do for a table.
    takes_pages: bool = False

    def field_named(self, heading: str) -> str | None:
        """Case, spacing and punctuation are ignored, and "Phrasing 2" is more phrasings."""
        letters = re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", heading).lower())
        if self.markdown and letters == "answerformat":
            return FORMAT
        for name, known in self.spellings.items():
            if (letters.rstrip("0123456789") if name in self.lists else letters) in known:
                return name
        return None

    def are_named_by(self, headings: Iterable[str]) -> bool:
        names = set(map(self.field_named, headings))
        return names.issuperset(self.required) and not (
            self.one_of and names.isdisjoint(self.one_of)
        )

    def __str__(self) -> str:
        choice = [" or ".join(f"“{name}”" for name in self.one_of)] if self.one_of else []
        return " and ".join([*(f"“{name}”" for name in self.required), *choice])


@dataclass(frozen=True)
class Record:
    """Holds only the fields that the file has. `place` is such as "Row 7"."""

    place: str
    texts: Mapping[str, str] = field(default_factory=dict)
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Why it could not be read. `parse_all` reports it with the other rows' problems.
    problem: str = ""
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class RecordFile:
    records: Sequence[Record]
    warnings: Sequence[str]


class BadRows(Invalid):
    code = "invalid_rows"

    def __init__(self, problems: Sequence[str], outcome: str = _UNWRITTEN) -> None:
        shown = list(problems[:_MOST_PROBLEMS_SHOWN])
        if hidden := len(problems) - len(shown):
            shown.append(f"And {hidden:,} more.")
        super().__init__("\n".join([outcome, *shown]))
        self.problems = shown
        self.details = {"problems": shown}


def read_records(content: bytes, columns: Columns) -> RecordFile:
    if tables.is_workbook(content):
        sheets = tables.read_workbook(content, with_details=True)
        return _from_tables({it.name: it.rows for it in sheets if not it.is_hidden}, columns)
    declared = decoding.declared_in(content) if content.lstrip().startswith(b"<") else None
    decoded = decoding.detect(content, declared=declared)
    file = _from_text(_without_code_fence(decoded.text), columns)
    return replace(file, warnings=[*decoded.warnings, *file.warnings])


def from_json(items: Any, columns: Columns) -> RecordFile:
    if not isinstance(items, list):
        raise Invalid(f"The JSON must be a list of objects with {columns}.")
    return _from_objects({f"Row {number}": it for number, it in enumerate(items, 1)}, columns)


def parse_all(
    records: Iterable[Record], parse: Callable[[Record], T], *, outcome: str = _UNWRITTEN
) -> list[T]:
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
        raise BadRows(problems, outcome)
    return parsed


def _without_code_fence(text: str) -> str:
    """A file copied from a chat may still be fenced. Line numbers are kept."""
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] if fenced else text


def _from_text(text: str, columns: Columns) -> RecordFile:
    if not text.strip():
        raise Invalid("The file is empty: it has no rows.")
    problem = None
    if text.lstrip().startswith(("[", "{")):
        try:
            return _from_json_text(text, columns)
        except ValueError as error:
            # The title of a table or a page may start with a bracket too.
            problem = error
    if columns.takes_pages and (page := _from_page(text, columns)):
        return page
    if problem and not any(columns.are_named_by(it) for it in _header_lines(text)):
        raise Invalid(f"The file is not valid JSON: {problem}.") from problem
    return _from_tables({"": _delimited(text, columns)}, columns)


def _from_json_text(text: str, columns: Columns) -> RecordFile:
    lines = {f"Line {at}": line for at, line in enumerate(text.split("\n"), 1) if line.strip()}
    first = _json_line(next(iter(lines.values())))
    if isinstance(first, dict) and (len(lines) > 1 or columns.are_named_by(first)):
        return _from_objects({place: _json_line(line) for place, line in lines.items()}, columns)
    return from_json(_loads(text), columns)


def _loads(text: str) -> Any:
    """A price of 4.50 keeps its last zero."""
    return load_json(text, subject="The file's JSON", strict=False, parse_float=str)


def _json_line(line: str) -> Any:
    try:
        return _loads(line)
    except json.JSONDecodeError as error:
        return error


def _from_objects(items: Mapping[str, Any], columns: Columns) -> RecordFile:
    records = [_json_record(place, item, columns) for place, item in items.items()]
    keys = {key for item in items.values() if isinstance(item, dict) for key in item}
    return _file(records, sorted(keys), columns)


def _from_page(text: str, columns: Columns) -> RecordFile | None:
    is_web = questions.is_web_page(text)
    if not is_web and _is_table(text, columns):
        return None
    page = questions.read_page(text)
    if is_web and not page.items:
        raise Invalid("The page has too few headings that are questions to be read as an FAQ.")
    records = [Record(item.place, item.texts) for item in page.items]
    return RecordFile(records, page.warnings) if records else None


def _is_table(text: str, columns: Columns) -> bool:
    """A table's cells may hold headings, and a page's answers may hold tables."""
    for at, headings in enumerate(_header_lines(text)):
        if columns.are_named_by(headings):
            above = questions.read_page("\n".join(text.split("\n")[:at]))
            return not any(item.texts["answer"] for item in above.items)
    above_heading, is_found, _ = text.partition("\n#")
    return bool(is_found and above_heading.count('"') % 2 and _OPEN_CELL.search(above_heading))


def _header_lines(text: str) -> Iterator[list[str]]:
    return map(tables.split_line, text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES])


def _json_record(place: str, item: Any, columns: Columns) -> Record:
    if isinstance(item, json.JSONDecodeError):
        return Record(place, problem=f"This is not valid JSON: {item.msg}.")
    if not isinstance(item, dict):
        return Record(place, problem=f"Expected an object with {columns}.")
    return _record(place, [(columns.field_named(key), item[key]) for key in item], columns)


def _delimited(text: str, columns: Columns) -> list[tables.Row]:
    rows = tables.parse_delimited(text, expected=columns.required, as_spreadsheet=True)
    return [tables.Row(row.line, tuple(map(cells.undo_defuse, row.cells))) for row in rows]


def _from_tables(sheets: Mapping[str, Sequence[tables.Row]], columns: Columns) -> RecordFile:
    found = {name: table for name, rows in sheets.items() if (table := _from_header(rows, columns))}
    if not found:
        kinds = "a JSON list or a page of questions" if columns.takes_pages else "a JSON list"
        raise Invalid(f"The file is not {kinds}, and has no rows under {columns} headings.")
    records: list[Record] = []
    for name, rows in found.items():
        prefix = f"Sheet “{name}”, row" if len(found) > 1 else "Row"
        records += _table_records(prefix, rows, columns)
    return _file(records, [cell for rows in found.values() for cell in rows[0].cells], columns)


def _from_header(rows: Sequence[tables.Row], columns: Columns) -> Sequence[tables.Row]:
    """The rows without the titles above the headings, or none if there are no headings."""
    for at, row in enumerate(rows):
        if columns.are_named_by(row.cells):
            return rows[at:]
    return []


def _table_records(prefix: str, rows: Sequence[tables.Row], columns: Columns) -> Iterator[Record]:
    # Tables that were pasted together repeat these, perhaps in another order.
    needed = {*columns.required, *columns.one_of}
    headings = {it.lower() for it in rows[0].cells if columns.field_named(it) in needed}
    fields: list[str | None] = []
    for row in rows:
        place = f"{prefix} {row.line}"
        if headings <= {cell.lower() for cell in row.cells}:
            fields = _fields(place, row, columns)
        elif len(row.cells) > len(fields):
            problem = "There are more cells than headings. Is a separator unquoted?"
            yield Record(place, problem=problem)
        else:
            yield _row_record(place, fields, row, columns)


def _fields(place: str, header: tables.Row, columns: Columns) -> list[str | None]:
    fields = list(map(columns.field_named, header.cells))
    for name in columns.spellings:
        if name not in columns.lists and (count := fields.count(name)) > 1:
            raise Invalid(f"{place} has {count} “{name}” columns. Keep one.")
    return fields


def _row_record(
    place: str, fields: Sequence[str | None], row: tables.Row, columns: Columns
) -> Record:
    shown = {
        at: numbers.displayed(cell.value, cell.number_format).strip()
        for at, cell in row.details.items()
        if cell.number_format and at < len(row.cells) and fields[at] not in columns.values
    }
    texts = (shown.get(at, text) for at, text in enumerate(row.cells))
    record = _record(place, zip_longest(fields, texts), columns)
    for at, cell in row.details.items():
        if cell.link is not None and at < len(row.cells) and (name := fields[at]):
            record = _with_link(record, name, row.cells[at], cell.link, columns)
    return record


def _with_link(record: Record, name: str, text: str, address: str, columns: Columns) -> Record:
    if record.problem or not text or (text == address and name not in record.texts):
        return record
    if not address or name not in columns.markdown:
        reason = "it holds only plain text" if address else "a formula works out its address"
        warning = f"{record.place}: The link in “{name}” was left out, as {reason}."
        return replace(record, warnings=[*record.warnings, warning])
    if name in record.texts:
        linked = markdown.link(record.texts[name], address)
        return replace(record, texts={**record.texts, name: linked})
    items = record.lists[name]
    linked_items = [markdown.link(it, address) if it == text else it for it in items]
    return replace(
        record, lists={**record.lists, name: (*linked_items, *[address] * (text not in items))}
    )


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
    try:
        return Record(place, _as_markdown(texts, columns), lists)
    except Invalid as error:
        return Record(place, problem=error.message)


def _as_markdown(texts: dict[str, str], columns: Columns) -> dict[str, str]:
    declared = texts.pop(FORMAT, "")
    if not (convert := _CONVERTERS.get(declared.strip().lower())):
        raise Invalid(f"{FORMAT}: “{declared}” is not markdown, text or html.")
    return texts | {name: convert(texts[name]) for name in columns.markdown if name in texts}


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("Expected text, not a list or an object.")
    return "" if value is None else str(value)


def _file(records: Sequence[Record], headings: Sequence[str], columns: Columns) -> RecordFile:
    if not records:
        raise Invalid("The file has no entries.")
    ignored = dict.fromkeys(f"“{it}”" for it in headings if it and not columns.field_named(it))
    warnings = [f"Ignored columns: {', '.join(ignored)}."] if ignored else []
    return RecordFile(records, [*warnings, *(it for record in records for it in record.warnings)])

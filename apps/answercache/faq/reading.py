"""FAQ files as JSON, delimited text or a workbook, told apart by their content."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from django.conf import settings

from apps.answercache.faq.cells import undo_defuse
from apps.answercache.faq.rows import LIST_FIELDS, Record, Row, field_named, parse_rows
from apps.core import tables
from apps.core.decoding import decode
from apps.core.errors import Invalid, TooLarge
from apps.core.normalize import normalize

_REQUIRED = {"question", "answer"}
_NO_HEADER = "The file is neither a JSON list nor a table with “question” and “answer” headings."
_FENCED = re.compile(r"```\w*(\n.*)\n```", re.DOTALL)


@dataclass(frozen=True)
class FaqFile:
    rows: Sequence[Row]
    warnings: Sequence[str] = field(default_factory=list)


def read_upload(stream: IO[bytes]) -> FaqFile:
    limit = settings.FAQ_FILE_MAX_BYTES
    content = stream.read(limit + 1)
    if len(content) > limit:
        raise TooLarge(f"The file is over the limit of {limit:,} bytes.")
    return read_file(content)


def read_file(content: bytes) -> FaqFile:
    if tables.is_workbook(content):
        return _read_tables(_sheets(content))
    text = _without_code_fence(decode(content))
    if not text.strip():
        raise Invalid("The file is empty.")
    if text.lstrip().startswith(("[", "{")):
        return _read_json_or_table(text)
    return _read_delimited(text)


def read_json(data: Any) -> FaqFile:
    if not isinstance(data, list):
        raise Invalid('The JSON must be a list of objects with "question" and "answer".')
    records = [_json_record(f"Row {number}", item) for number, item in enumerate(data, 1)]
    keys = {key for item in data if isinstance(item, dict) for key in item}
    return _parsed(records, sorted(keys))


def _without_code_fence(text: str) -> str:
    """A file copied from a chat may still be fenced. Line numbers are kept."""
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] if fenced else text


def _read_json_or_table(text: str) -> FaqFile:
    try:
        return read_json(json.loads(text, strict=False))
    except (ValueError, RecursionError) as error:
        # A table's title may start with a bracket too.
        if _header_index(tables.parse_delimited(text, expected=_REQUIRED)) is None:
            raise Invalid(f"The file is not valid JSON: {error}.") from error
    return _read_delimited(text)


def _json_record(place: str, item: Any) -> Record | str:
    if not isinstance(item, dict):
        return f'{place}: Expected an object with "question" and "answer".'
    named = ((field_named(key), value) for key, value in item.items())
    return Record(place, [(name, value) for name, value in named if name])


def _read_delimited(text: str) -> FaqFile:
    rows = [
        tables.Row(row.line, tuple(map(undo_defuse, row.cells)))
        for row in tables.parse_delimited(text, expected=_REQUIRED)
    ]
    return _read_tables({"": rows})


def _sheets(content: bytes) -> dict[str, Sequence[tables.Row]]:
    return {
        sheet.name: sheet.rows for sheet in tables.read_workbook(content) if not sheet.is_hidden
    }


def _read_tables(sheets: dict[str, Sequence[tables.Row]]) -> FaqFile:
    starts = {name: _header_index(rows) for name, rows in sheets.items()}
    found = {name: sheets[name][start:] for name, start in starts.items() if start is not None}
    if not found:
        raise Invalid(_NO_HEADER)
    records: list[Record | str] = []
    for name, (header, *body) in found.items():
        records += _table_records(f"Sheet “{name}”, row" if len(found) > 1 else "Row", header, body)
    return _parsed(records, [cell for rows in found.values() for cell in rows[0].cells])


def _header_index(rows: Sequence[tables.Row]) -> int | None:
    headers = (at for at, row in enumerate(rows) if set(map(field_named, row.cells)) >= _REQUIRED)
    return next(headers, None)


def _table_records(
    prefix: str, header: tables.Row, body: Sequence[tables.Row]
) -> Iterator[Record | str]:
    fields = [field_named(cell) for cell in header.cells]
    for name, count in Counter(fields).items():
        if name and name not in LIST_FIELDS and count > 1:
            raise Invalid(f"{prefix} {header.line} has {count} “{name}” columns. Keep one.")
    width = max(at for at, cell in enumerate(header.cells, 1) if cell)
    for row in body:
        place = f"{prefix} {row.line}"
        if any(row.cells[width:]):
            yield f"{place}: There are more cells than headings. Is a separator unquoted?"
        elif row.cells != header.cells:
            cells = (*row.cells, *[""] * len(fields))
            yield Record(place, [(name, cells[at]) for at, name in enumerate(fields) if name])


def _parsed(records: Sequence[Record | str], headings: Sequence[str]) -> FaqFile:
    if not records:
        raise Invalid("The file has no entries.")
    _check_count(records)
    ignored = dict.fromkeys(f"“{text}”" for text in headings if text and not field_named(text))
    warnings = [f"Ignored columns: {', '.join(ignored)}."] if ignored else []
    return FaqFile(parse_rows(records), warnings)


def _check_count(records: Sequence[Record | str]) -> None:
    """Before the rows are checked one by one, which for a huge file would take minutes."""
    cells = (cell for record in records if isinstance(record, Record) for cell in record.values)
    count = len({normalize(str(text)) for name, text in cells if name == "question" and text})
    if count > (limit := settings.CACHE_GLOBAL_LIMIT):
        message = f"The file has {count:,} questions; the limit is {limit:,} global entries."
        raise Invalid(message, code="too_many_entries")

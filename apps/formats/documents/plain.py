"""Text, Markdown, delimited tables and JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from apps.core.errors import Invalid
from apps.formats import decoding, tables
from apps.formats.documents import file_types, tabular
from apps.formats.documents.types import CELL_SEPARATOR, Block, Extracted, Kind, Limits

_NOT_SPACE = re.compile(r"\S")
_HEADING = re.compile(r"(?:\A|(?<=\n\n))(#{1,6}) (\S.{0,100})(?=\n\n)")


class _Pairs(list[tuple[str, Any]]):
    """A JSON object that keeps repeated keys."""


def read_text(content: bytes, limits: Limits) -> Extracted:
    text, warnings = decoded(content)
    return Extracted(text_blocks(text), warnings)


def text_blocks(text: str) -> list[Block]:
    # Text that is pasted or sent through the API often has Markdown's headings.
    before, *parts = _HEADING.split(text)
    blocks = [Block(before.rstrip("\n") if parts else before)]
    for marks, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        blocks += [Block(heading, Kind.HEADING, len(marks)), Block(body.strip("\n"))]
    return blocks


def read_table(content: bytes, limits: Limits) -> Extracted:
    text, warnings = decoded(content)
    try:
        found = tabular.tables_in(tables.parse_delimited(text))
    except Invalid as error:
        warnings.append(no_table_warning(error))
        return Extracted([Block(text)], warnings)
    return Extracted([Block(table.text, Kind.TABLE) for table in found], warnings)


def no_table_warning(error: Invalid) -> str:
    return f"{error.message} The file was read as plain text."


def read_json(content: bytes, limits: Limits) -> Extracted:
    text, warnings = decoded(content)
    try:
        text = "\n\n".join(json_records(text))
    except json.JSONDecodeError as error:
        warnings.append(f"The JSON is damaged on line {error.lineno}, so it was read as text.")
    except RecursionError:
        warnings.append("The JSON is nested too deeply, so it was read as text.")
    return Extracted([Block(text)], warnings)


def json_records(text: str) -> Iterator[str]:
    return (record for value in _values(text) for record in _records(value, ""))


def decoded(content: bytes, declared: str | None = None) -> tuple[str, list[str]]:
    with refusing_binary():
        found = decoding.detect(content, declared=declared)
    return found.text, found.warnings


@contextmanager
def refusing_binary() -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise file_types.unsupported("binary data of an unknown type") from error


def _values(text: str) -> Iterator[Any]:
    """One value, or one after another as in JSON Lines. Numbers stay as they were written."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Pairs, parse_float=str, parse_int=str, strict=False
    )
    position = 0
    while start := _NOT_SPACE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield value


def _records(value: Any, path: str) -> Iterator[str]:
    """A paragraph for each object, with every value beside the path of keys that leads to it."""
    fields, nested = [], []
    for key, item in _items(value):
        label = ".".join(filter(None, [path, key]))
        if isinstance(item, list) and (isinstance(item, _Pairs) or _has_nesting(item)):
            nested.append((item, label))
        elif shown := _shown(item):
            fields.append(f"{label}: {shown}" if label else shown)
    if fields:
        yield CELL_SEPARATOR.join(fields)
    for item, label in nested:
        yield from _records(item, label)


def _items(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, _Pairs):
        return value
    return [("", item) for item in value] if isinstance(value, list) else [("", value)]


def _has_nesting(items: list[Any]) -> bool:
    return any(isinstance(item, list) for item in items)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else json.dumps(value)

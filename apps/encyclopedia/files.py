"""Reads articles from a JSON, delimited or spreadsheet file, told apart by its content."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.conf import settings

from apps.answercache.faq.cells import split_list
from apps.answercache.faq.rows import BadRows
from apps.core import tables
from apps.core.decoding import decode
from apps.core.errors import Invalid, TooLarge
from apps.encyclopedia.articles import Article, checked

# Where a row is, such as "Row 7", and its values by field, or what is wrong with its shape.
Record = tuple[str, dict[str, Any] | str]

_REQUIRED = {"question", "answer"}
_OTHER_NAMES = {"source": "references", "sources": "references"}


def read_articles(content: bytes) -> list[Article]:
    """All problems are raised together, each with its row."""
    if len(content) > (megabytes := settings.ENCYCLOPEDIA_IMPORT_MB) * 1024 * 1024:
        raise TooLarge(f"The file is over the limit of {megabytes} MB.")
    records = list(_records(content))
    if not records:
        raise Invalid("The file has no rows under a “question” and an “answer” heading.")
    if len(records) > (limit := settings.ENCYCLOPEDIA_IMPORT_ROWS):
        raise TooLarge(f"The file has {len(records):,} rows; the limit is {limit:,}.")
    return _articles(records)


def _records(content: bytes) -> Iterable[Record]:
    if tables.is_workbook(content):
        sheets = [sheet for sheet in tables.read_workbook(content) if not sheet.is_hidden]
        return [row for each in sheets for row in _table(f"Sheet “{each.name}”, row", each.rows)]
    text = decode(content).strip()
    if not text.startswith(("[", "{")):
        return _table("Row", tables.read_delimited(content, expected=_REQUIRED))
    try:
        items = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        # A table's title may start with a bracket too.
        if rows := list(_table("Row", tables.read_delimited(content, expected=_REQUIRED))):
            return rows
        raise Invalid(f"The file is not valid JSON: {error}.") from error
    return _json(items)


def _json(items: Any) -> Iterator[Record]:
    if not isinstance(items, list):
        raise Invalid('The JSON must be a list of objects with "question" and "answer".')
    for number, item in enumerate(items, 1):
        values = {_field(key): v for key, v in item.items()} if isinstance(item, dict) else None
        yield f"Row {number}", "Expected an object." if values is None else values


def _table(prefix: str, rows: Sequence[tables.Row]) -> Iterator[Record]:
    fields: list[str] = []
    for row in rows:
        headings = [_field(cell) for cell in row.cells]
        if set(headings) >= _REQUIRED:
            fields = headings
        elif fields and len(row.cells) > len(fields):
            yield f"{prefix} {row.line}", "More cells than headings. Is a separator unquoted?"
        elif fields:
            yield f"{prefix} {row.line}", dict(zip(fields, row.cells, strict=False))


def _field(heading: str) -> str:
    name = "".join(filter(str.isalpha, heading.lower()))
    return _OTHER_NAMES.get(name, name)


def _articles(records: Sequence[Record]) -> list[Article]:
    firsts: dict[tuple[str, str], tuple[str, Article]] = {}
    problems = []
    for place, values in records:
        try:
            article = _article(values)
        except Invalid as error:
            problems.append(f"{place}: {error.message}")
            continue
        first_place, first = firsts.setdefault(article.topic, (place, article))
        if first.answer != article.answer:
            problems.append(f"{place}: {first_place} has the same topic with another answer.")
    if problems:
        raise BadRows(problems)
    return [article for _, article in firsts.values()]


def _article(values: dict[str, Any] | str) -> Article:
    if isinstance(values, str):
        raise Invalid(values)
    listed = values.get("references")
    references = listed if isinstance(listed, list) else split_list(_text(listed))
    question, answer, domain = (_text(values.get(n)) for n in ("question", "answer", "domain"))
    return checked(Article(question, answer, domain, tuple(map(_text, references))))


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise Invalid("Expected text, not a list or an object.")
    return "" if value is None else str(value)

"""Files that import back unchanged, and whose cells never run as formulas."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from apps.answercache.citing.selectors import load
from apps.answercache.faq.content import Content
from apps.formats.cells import defuse, join_list
from apps.formats.markdown import holds_html
from apps.formats.records import FORMAT

_GONE = "(gone)"
_COLUMN_WIDTHS = {
    "question": 45,
    "answer": 80,
    "category": 16,
    "phrasings": 50,
    "counter_examples": 45,
    "pinned": 9,
    "review_on": 12,
    "awaiting_answer": 17,
    "key": 24,
}


def as_json(contents: Sequence[Content]) -> bytes:
    items = list(map(_item, contents))
    return f"{json.dumps(items, indent=2, ensure_ascii=False)}\n".encode()


def as_csv(contents: Sequence[Content]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerows(map(defuse, row) for row in _table(contents))
    # Without the byte order mark, Excel reads the file in the local code page.
    return output.getvalue().encode("utf-8-sig")


def as_xlsx(contents: Sequence[Content]) -> bytes:
    from xlsxwriter import Workbook

    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("FAQ")
        text = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        heading = workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, width in enumerate(_COLUMN_WIDTHS.values()):
            sheet.set_column(column, column, width, text)
        for line, row in enumerate(_table(contents)):
            for column, cell in enumerate(row):
                sheet.write_string(line, column, cell, text if line else heading)
    return output.getvalue()


FORMATS: dict[str, Callable[[Sequence[Content]], bytes]] = {
    "xlsx": as_xlsx,
    "csv": as_csv,
    "json": as_json,
}


def _item(content: Content) -> dict[str, Any]:
    item: dict[str, Any] = {
        "question": content.question,
        "answer": content.answer,
        "category": content.category,
        "phrasings": content.phrasings,
        "counter_examples": content.counter_examples,
        "pinned": content.is_pinned,
        "review_on": content.review_on and content.review_on.isoformat(),
        "awaiting_answer": not content.answer,
        "key": content.key,
    }
    if content.passage_ids:
        names = {passage.library or _GONE for passage in load(content.passage_ids)}
        item["cited_libraries"] = tuple(sorted(names))
    # An import would otherwise take the answer's tags for HTML, and convert them.
    return item | {FORMAT: "markdown"} if holds_html(content.answer) else item


def _table(contents: Sequence[Content]) -> list[list[str]]:
    items = list(map(_item, contents))
    names = list(dict.fromkeys([*_COLUMN_WIDTHS, *(name for item in items for name in item)]))
    return [names, *([_cell(item.get(name)) for name in names] for item in items)]


def _cell(value: tuple[str, ...] | str | bool | None) -> str:
    if isinstance(value, tuple):
        return join_list(value)
    return "yes" if value is True else value or ""

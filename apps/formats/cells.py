"""Values as they are written in a spreadsheet's cells, in both directions."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

_FORMULA = r"'*[=+\-@＝＋－＠]"
_YES = {"yes", "y", "true", "1", "1.0", "x", "wahr", "vrai", "verdadero"}
_NO = {"no", "n", "false", "0", "0.0", "", "falsch", "faux", "falso"}
# In "I lost my card; what now?" the semicolon is punctuation, and splitting there would make
# "what now?" a wording of the entry.
_SEPARATOR = re.compile(r"\||(?<=[?.!？。])\s*;|;(?=\S)")
_DATE_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%B %d, %Y"),
)
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:.*")
_SERIAL_DAY = re.compile(r"[4-7]\d{4}")
_SERIAL_DAY_ZERO = date(1899, 12, 30)


def defuse(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def undo_defuse(text: str) -> str:
    return text[1:] if re.match(f"'{_FORMULA}", text) else text


def split_list(cell: str) -> list[str]:
    """Read a JSON list, one item a line, or items between bars or semicolons."""
    with suppress(ValueError, RecursionError):
        items = json.loads(cell)
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
    lines = cell.strip().splitlines()
    items = lines if len(lines) > 1 else _SEPARATOR.split(cell)
    return [item.strip() for item in items if item.strip()]


def join_list(items: Sequence[str]) -> str:
    lines = "\n".join(items)
    return lines if split_list(lines) == list(items) else json.dumps(items, ensure_ascii=False)


def read_flag(cell: str) -> bool:
    word = cell.strip().lower()
    if word not in _YES | _NO:
        raise ValueError(f"“{cell}” is neither yes nor no.")
    return word in _YES


def date_formats(column: Sequence[str]) -> Sequence[str]:
    """One 25/03/2027 in a column tells which way round its 01/02/2027 is."""
    dates = list(filter(str.strip, column))
    return [form for form in _DATE_FORMATS if all(_parse(cell, form) for cell in dates)]


def read_date(cell: str, formats: Sequence[str] = ()) -> date | None:
    text = cell.strip()
    if not text:
        return None
    if _SERIAL_DAY.fullmatch(text):
        return _SERIAL_DAY_ZERO + timedelta(days=int(text))
    readings = {day for form in formats or _DATE_FORMATS if (day := _parse(text, form))}
    if len(readings) != 1:
        problem = "could be either of two days" if readings else "is not a date"
        raise ValueError(f"“{cell}” {problem}. Write it as YYYY-MM-DD.")
    return readings.pop()


def _parse(cell: str, form: str) -> date | None:
    with suppress(ValueError):
        return date(*time.strptime(_TIME_OF_DAY.sub("", cell.strip()), form)[:3])
    return None

"""Values as they are written in a spreadsheet's cells, in both directions."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

_FORMULA = r"'*[=+\-@＝＋－＠]"
_YES = {"yes", "y", "true", "1", "1.0", "x", "wahr", "vrai", "verdadero"}
_NO = {"no", "n", "false", "0", "0.0", "", "falsch", "faux", "falso"}
# In "I lost my card; what now?" the semicolon is punctuation, and splitting there would make
# "what now?" a wording of the entry.
_SEPARATOR = re.compile(r"\||(?<=[?.!？。])\s*;|;(?=\S)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?: .*)?")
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


def read_date(cell: str) -> date | None:
    text = cell.strip()
    if not text:
        return None
    if _SERIAL_DAY.fullmatch(text):
        return _SERIAL_DAY_ZERO + timedelta(days=int(text))
    readings = _readings(text)
    if len(readings) != 1:
        problem = "could be either of two days" if readings else "is not a date"
        raise ValueError(f"“{cell}” {problem}. Write it as YYYY-MM-DD.")
    return readings.pop()


def _readings(text: str) -> set[date]:
    orders = []
    if parts := _YEAR_FIRST.fullmatch(text):
        orders.append(parts.group(1, 2, 3))
    elif parts := _YEAR_LAST.fullmatch(text):
        orders.append(parts.group(4, 3, 1))
        if parts[2] != ".":
            orders.append(parts.group(4, 1, 3))
    days = set()
    for year, month, day in orders:
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day)))
    return days

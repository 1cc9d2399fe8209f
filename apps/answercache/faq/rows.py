"""One record of an FAQ file, whatever its format, and the errors that name it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from apps.answercache.faq import cells
from apps.answercache.faq.content import Content, checked
from apps.core.errors import Invalid
from apps.core.normalize import normalize

_MOST_PROBLEMS_SHOWN = 20
_SPELLINGS = {
    "question": ("question", "questions", "questiontext", "q"),
    "answer": ("answer", "answers", "answertext", "a"),
    "category": ("category", "categories"),
    "phrasings": ("phrasings", "phrasing", "paraphrases", "variants"),
    "counter_examples": ("counterexamples", "counterexample"),
    "is_pinned": ("pinned", "ispinned"),
    "review_on": ("reviewon", "reviewdate"),
    "is_awaiting": ("awaitinganswer",),
}
_FIELD_OF = {spelling: field for field, known in _SPELLINGS.items() for spelling in known}
LIST_FIELDS = ("phrasings", "counter_examples")


class BadRows(Invalid):
    code = "invalid_rows"

    def __init__(self, problems: Sequence[str]) -> None:
        shown = list(problems[:_MOST_PROBLEMS_SHOWN])
        if hidden := len(problems) - len(shown):
            shown.append(f"And {hidden:,} more.")
        super().__init__("\n".join(["Nothing was written.", *shown]))
        self.problems = shown
        self.details = {"problems": shown}


@dataclass(frozen=True)
class Record:
    """Values as the file has them, by field. `place` is such as "Row 7"."""

    place: str
    values: Sequence[tuple[str, Any]]


@dataclass(frozen=True)
class Row:
    place: str
    content: Content
    given: frozenset[str]
    seed_key: str = ""

    def over(self, old: Content) -> Content:
        """A column that the file lacks keeps its value, unless the file contradicts it."""
        merged = replace(old, **{name: getattr(self.content, name) for name in self.given})
        if "counter_examples" in self.given:
            return checked(
                replace(merged, phrasings=_without(merged.phrasings, merged.counter_examples))
            )
        return checked(
            replace(merged, counter_examples=_without(old.counter_examples, merged.wordings))
        )


def field_named(heading: str) -> str | None:
    """Case, spacing and punctuation are ignored, and "Phrasing 2" is more phrasings."""
    letters = re.sub(r"\(.*?\)|[\W_]", "", normalize(heading))
    numbered = _FIELD_OF.get(letters.rstrip("0123456789"))
    return numbered if numbered in LIST_FIELDS else _FIELD_OF.get(letters)


def parse_rows(records: Sequence[Record | str]) -> list[Row]:
    """A string stands for a record that could not be read. All problems are raised together."""
    rows, problems, date_formats = [], [], _date_formats(records)
    for record in records:
        if isinstance(record, str):
            problems.append(record)
            continue
        try:
            rows.append(_parse(record, date_formats))
        except Invalid as error:
            problems.append(f"{record.place}: {error.message}")
    if problems := problems + _contradictions(rows):
        raise BadRows(problems)
    return rows


def _date_formats(records: Sequence[Record | str]) -> Sequence[str]:
    values = (pair for record in records if isinstance(record, Record) for pair in record.values)
    return cells.date_formats(
        [str(value) for field, value in values if value and field == "review_on"]
    )


def _parse(record: Record, date_formats: Sequence[str]) -> Row:
    values: dict[str, Any] = {}
    for field, value in record.values:
        parsed = _parse_value(field, value, date_formats)
        values[field] = values.get(field, ()) + parsed if field in LIST_FIELDS else parsed
    is_awaiting = values.pop("is_awaiting", False)
    content = checked(Content(**{"question": "", **values}))
    if not (content.answer or is_awaiting):
        raise Invalid(f"The answer to “{content.question[:80]}” is empty.")
    return Row(record.place, content, frozenset({"answer", *values}))


def _parse_value(field: str, value: Any, date_formats: Sequence[str]) -> Any:
    readers: dict[str, Callable[[str], Any]] = {
        "is_pinned": cells.read_flag,
        "is_awaiting": cells.read_flag,
        "review_on": lambda cell: cells.read_date(cell, date_formats),
    }
    try:
        if field in LIST_FIELDS:
            items = value if isinstance(value, list) else cells.split_list(_text(value))
            return tuple(map(_text, items))
        return readers.get(field, str)(_text(value))
    except ValueError as error:
        raise Invalid(f"{field.removeprefix('is_')}: {error}") from error


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("Expected text, not a list or an object.")
    return "" if value is None else str(value)


def _contradictions(rows: Sequence[Row]) -> list[str]:
    firsts: dict[str, Row] = {}
    problems = []
    for row in rows:
        first = firsts.setdefault(normalize(row.content.question), row)
        if first.content.answer != row.content.answer:
            problems.append(
                f"{row.place}: {first.place} has the same question with another answer."
            )
    return problems


def _without(texts: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    unwanted = set(map(normalize, others))
    return tuple(text for text in texts if normalize(text) not in unwanted)

"""The rows of an FAQ file, each checked as an entry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from django.conf import settings

from apps.answercache.faq.content import Content, checked
from apps.core.errors import Invalid, TooLarge
from apps.formats import cells
from apps.formats.records import Columns, Record, RecordFile, from_json, parse_all, read_records
from apps.language.normalize import normalize

_COUNTED_PAST_THE_LIMIT = 5000
_COLUMNS = Columns(
    spellings={
        "question": ("question", "questions", "questiontext", "q"),
        "answer": ("answer", "answers", "answertext", "a"),
        "category": ("category", "categories"),
        "phrasings": ("phrasings", "phrasing", "paraphrases", "variants"),
        "counter_examples": ("counterexamples", "counterexample"),
        "is_pinned": ("pinned", "ispinned"),
        "review_on": ("reviewon", "reviewdate"),
        "is_awaiting": ("awaitinganswer",),
        "key": ("key", "entrykey", "faqkey"),
        "cited_libraries": ("citedlibraries",),
    },
    required=("question", "answer"),
    lists=("phrasings", "counter_examples", "cited_libraries"),
    markdown=("answer",),
    values=("is_pinned", "review_on", "is_awaiting"),
    takes_pages=True,
)


@dataclass(frozen=True)
class Row:
    place: str
    content: Content
    given: frozenset[str]
    seed_key: str = ""
    # It was exported from an entry that cited passages, which a file does not carry.
    had_sources: bool = False

    def over(self, old: Content) -> Content:
        """A column that the file lacks keeps its value, unless the file contradicts it."""
        merged = replace(old, **{name: getattr(self.content, name) for name in self.given})
        merged = replace(merged, key=self.content.key or old.key)
        if "counter_examples" in self.given:
            return checked(
                replace(merged, phrasings=_without(merged.phrasings, merged.counter_examples))
            )
        return checked(
            replace(merged, counter_examples=_without(old.counter_examples, merged.wordings))
        )


@dataclass(frozen=True)
class FaqFile:
    rows: Sequence[Row]
    warnings: Sequence[str] = field(default_factory=list)


def read_upload(stream: IO[bytes]) -> FaqFile:
    return _parsed(read_records(_within_limit(stream), _COLUMNS))


def read_path(path: Path) -> FaqFile:
    return _parsed(read_records(bytes_at(path), _COLUMNS))


def bytes_at(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return _within_limit(stream)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from error


def read_json(data: Any) -> FaqFile:
    return _parsed(from_json(data, _COLUMNS))


def _within_limit(stream: IO[bytes]) -> bytes:
    limit = settings.FAQ_FILE_MAX_BYTES
    content = stream.read(limit + 1)
    if len(content) > limit:
        raise TooLarge(f"The file is over the limit of {limit:,} bytes.")
    return content


def _parsed(file: RecordFile) -> FaqFile:
    _check_count(file.records)
    date_formats = cells.date_formats([it.texts.get("review_on", "") for it in file.records])
    by_question: dict[str, Row] = {}
    by_key: dict[str, Row] = {}

    def parse(record: Record) -> Row:
        row = _row(record, date_formats)
        question, key = normalize(row.content.question), row.content.key
        first = by_question.setdefault(question, row)
        if first.content.answer != row.content.answer:
            raise Invalid(f"{first.place} has the same question with another answer.")
        if key:
            _check_key(row, first, by_key.setdefault(key, row))
            by_question[question] = row
        return row

    return FaqFile(parse_all(file.records, parse), file.warnings)


def _check_key(row: Row, same_question: Row, same_key: Row) -> None:
    if same_question.content.key not in ("", row.content.key):
        raise Invalid(f"{same_question.place} has the same question with another key.")
    if normalize(same_key.content.question) != normalize(row.content.question):
        raise Invalid(f"{same_key.place} has the key “{row.content.key}” with another question.")


def _check_count(records: Sequence[Record]) -> None:
    """Before the rows are checked one by one, which for a huge file would take minutes."""
    limit, is_counted = settings.CACHE_GLOBAL_LIMIT, True
    questions: set[str] = set()
    for text in filter(None, (record.texts.get("question") for record in records)):
        if not (is_counted := len(questions) < limit + _COUNTED_PAST_THE_LIMIT):
            break
        questions.add(normalize(text))
    if len(questions) > limit:
        count = f"{'' if is_counted else 'at least '}{len(questions):,}"
        message = f"The file has {count} questions; the limit is {limit:,} global entries."
        raise Invalid(message, code="too_many_entries")


def _row(record: Record, date_formats: Sequence[str]) -> Row:
    readers: dict[str, Callable[[str], Any]] = {
        "is_pinned": cells.read_flag,
        "is_awaiting": cells.read_flag,
        "review_on": lambda cell: cells.read_date(cell, date_formats),
    }
    values: dict[str, Any] = dict(record.lists)
    for name, text in record.texts.items():
        try:
            values[name] = readers.get(name, str)(text)
        except ValueError as error:
            raise Invalid(f"{name.removeprefix('is_')}: {error}") from error
    is_awaiting = values.pop("is_awaiting", False)
    had_sources = bool(values.pop("cited_libraries", ()))
    content = checked(Content(**{"question": "", **values}))
    if not (content.answer or is_awaiting):
        raise Invalid(f"The answer to “{content.question[:80]}” is empty.")
    return Row(record.place, content, frozenset({"answer", *values}), had_sources=had_sources)


def _without(texts: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    unwanted = set(map(normalize, others))
    return tuple(text for text in texts if normalize(text) not in unwanted)

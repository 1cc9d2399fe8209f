"""A team's own test questions, and whether the FAQ still serves what they expect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.answercache.faq.content import LONGEST_TEXT, Content, tidied
from apps.answercache.faq.selectors import Saved
from apps.answercache.lookup.explain import Explanation, explain
from apps.answercache.models import FaqEntry
from apps.core.errors import Invalid
from apps.core.text import clean_question, one_line
from apps.formats.markdown import without_html
from apps.formats.records import Columns, Record, parse_all, read_records
from apps.language.normalize import normalize

_COLUMNS = Columns(
    spellings={
        "question": ("question", "questions", "testquestion", "query", "q"),
        "key": ("key", "entrykey", "faqkey", "expectedkey"),
        "entry": ("entry", "expected", "expectedentry", "expectedquestion"),
        "answer": ("answer", "expectedanswer"),
    },
    required=("question",),
    lists=(),
    one_of=("key", "entry", "answer"),
    markdown=("answer",),
)


@dataclass(frozen=True)
class Case:
    place: str
    question: str
    # Any of these is right, since entries may share an answer. With none, nothing may be served.
    expected: Sequence[FaqEntry]


@dataclass(frozen=True)
class Failure:
    kind: str
    description: str


def read_cases(content: bytes, entries: Sequence[Saved]) -> tuple[list[Case], Sequence[str]]:
    """With warnings about the file."""
    file = read_records(content, _COLUMNS)
    named: defaultdict[tuple[str, str], list[FaqEntry]] = defaultdict(list)
    for saved in entries:
        for name in set(_names(saved.content)):
            named[name].append(saved.entry)
    cases = parse_all(file.records, lambda it: _case(it, named), outcome="Nothing was checked.")
    return cases, file.warnings


def check(case: Case) -> Failure | None:
    found = explain(case.question)
    served = found.entry_id if found.outcome in ("exact", "similar") else None
    if served in {entry.pk for entry in case.expected} or not (served or case.expected):
        return None
    wanted = _described(case.expected[0]) if case.expected else "nothing"
    if served is None:
        return Failure("not served", f"expected {wanted}, got nothing ({_why_not(found)})")
    kind = "served the wrong entry" if case.expected else "served when nothing should be"
    return Failure(kind, f"expected {wanted}, got {_title(found)} ({found.reason})")


def _names(content: Content) -> Iterator[tuple[str, str]]:
    yield "key", content.key
    yield "entry", normalize(content.question)
    yield "answer", _comparable("answer", content.answer)
    yield "answer", _comparable("answer", without_html(content.answer))


def _comparable(field: str, text: str) -> str:
    return normalize(text) if field == "entry" else one_line(tidied(Content("", text)).answer)


def _case(record: Record, named: dict[tuple[str, str], list[FaqEntry]]) -> Case:
    question = clean_question(record.texts.get("question", ""), limit=LONGEST_TEXT)
    given = {name: record.texts[name].strip() for name in _COLUMNS.one_of if name in record.texts}
    if not given:
        raise Invalid("It has no “key”, “entry” or “answer”. Give null if nothing may be served.")
    choices = [_entries_named(name, text, named) for name, text in given.items() if text]
    expected = [it for it in choices[0] if all(it in other for other in choices)] if choices else []
    if choices and not expected:
        raise Invalid("Its expectations name different entries.")
    return Case(record.place, question, sorted(expected, key=lambda entry: not entry.is_valid))


def _entries_named(
    field: str, text: str, named: dict[tuple[str, str], list[FaqEntry]]
) -> list[FaqEntry]:
    # A column that is called just "expected" may hold any of the three.
    for kind in ("entry", "key", "answer") if field == "entry" else (field,):
        if (name := _comparable(kind, text)) and (entries := named.get((kind, name))):
            return entries
    what = "question" if field == "entry" else field
    raise Invalid(f"No entry has the {what} “{one_line(text)[:80]}”.")


def _described(entry: FaqEntry) -> str:
    if not entry.is_valid:
        return f"“{entry}”, which is retired"
    return f"“{entry}”, which awaits an answer" if entry.is_awaiting_answer else f"“{entry}”"


def _why_not(found: Explanation) -> str:
    if found.outcome == "unsure":
        return f"only a judge could admit {_title(found)}"
    return found.reason


def _title(found: Explanation) -> str:
    return f"“{found.winner.question[:100] if found.winner else found.entry_id}”"

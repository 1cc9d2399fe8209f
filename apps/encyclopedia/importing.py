"""Loads a whole file of articles into the encyclopedia, or none of it."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.conf import settings

from apps.core.errors import Invalid, TooLarge
from apps.encyclopedia import editing, selectors
from apps.encyclopedia.articles import Article, checked
from apps.encyclopedia.editing import Edit
from apps.encyclopedia.models import Entry, Status
from apps.formats.records import Columns, Record, parse_all, read_records

_COLUMNS = Columns(
    spellings={
        "question": ("question",),
        "answer": ("answer",),
        "domain": ("domain",),
        "references": ("references", "reference", "sources", "source"),
    },
    required=("question", "answer"),
    lists=("references",),
    markdown=("answer", "references"),
)


@dataclass(frozen=True)
class Imported:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    warnings: tuple[str, ...] = ()


def import_entries(
    *, content: bytes, author_id: int | None, now: datetime, publish: bool = True
) -> Imported:
    """Writes every row of the file or none. A row on a known topic is that entry's next version."""
    articles, warnings = read_articles(content)
    questions = [article.question for article in articles]
    with editing.session(author_id, now, questions) as edit:
        counts = Counter(_write(edit, article, publish) for article in articles)
    return Imported(**counts, warnings=warnings)


def read_articles(content: bytes) -> tuple[list[Article], tuple[str, ...]]:
    """With warnings about the file."""
    if len(content) > (megabytes := settings.ENCYCLOPEDIA_IMPORT_MB) * 1024 * 1024:
        raise TooLarge(f"The file is over the limit of {megabytes} MB.")
    file = read_records(content, _COLUMNS)
    if len(file.records) > (limit := settings.ENCYCLOPEDIA_IMPORT_ROWS):
        raise TooLarge(f"The file has {len(file.records):,} rows; the limit is {limit:,}.")
    firsts: dict[tuple[str, str], tuple[str, Article]] = {}

    def parse(record: Record) -> Article:
        texts: dict[str, Any] = {"question": "", "answer": "", **record.texts}
        article = checked(Article(**texts, references=record.lists.get("references", ())))
        place, first = firsts.setdefault(article.topic, (record.place, article))
        if first.answer != article.answer:
            raise Invalid(f"{place} has the same topic with another answer.")
        return first

    return list(dict.fromkeys(parse_all(file.records, parse))), tuple(file.warnings)


def _write(edit: Edit, article: Article, publish: bool) -> str:
    entry = selectors.staff_entry_on(article) or Entry(created_at=edit.now, version=0)
    version = entry.version
    edit.rewrite(entry, replace(article, references=article.references or entry.article.references))
    if publish:
        entry.status, entry.is_shared = Status.CANONICAL, True
    edit.save(entry, "Imported")
    if entry.version == version:
        return "unchanged"
    return "updated" if version else "created"

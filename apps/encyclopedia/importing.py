from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from apps.encyclopedia import editing, selectors
from apps.encyclopedia.articles import Article
from apps.encyclopedia.editing import Edit
from apps.encyclopedia.files import read_articles
from apps.encyclopedia.models import Entry, Status


@dataclass(frozen=True)
class Imported:
    created: int = 0
    updated: int = 0
    unchanged: int = 0


def import_entries(
    *, content: bytes, author_id: int | None, now: datetime, publish: bool = True
) -> Imported:
    """Writes every row of the file or none. A row on a known topic is that entry's next version."""
    articles = read_articles(content)
    questions = [article.question for article in articles]
    with editing.session(author_id, now, questions) as edit:
        return Imported(**Counter(_write(edit, article, publish) for article in articles))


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

"""The one way in which the staff's entries are written."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction

from apps.answercache.citing.services import cite
from apps.answercache.faq.overtaking import refuse_if_overtaken
from apps.answercache.invalidation.overrides import override_answers
from apps.core import versions
from apps.core.errors import Conflict
from apps.core.queue import enqueue
from apps.core.text import clean
from apps.core.vectors import Vector
from apps.encyclopedia import embedding, selectors, tasks
from apps.encyclopedia.articles import Article
from apps.encyclopedia.models import Content, Entry, Revision, Status
from apps.providers import registry

_LONGEST_NOTE = 200
_KEPT_FIELDS = [kept.name for kept in Content._meta.get_fields()]


@dataclass
class Edit:
    author_id: int | None
    now: datetime
    vectors: dict[str, Vector]
    published: list[Entry] = field(default_factory=list)

    def rewrite(self, entry: Entry, article: Article) -> None:
        if (article.question, article.answer) != (entry.question, entry.answer):
            # The score was for the old text.
            entry.integrity, entry.integrity_parts = None, {}
        if article.question != entry.question:
            entry.embedding = self.vectors.get(article.question)
            entry.embedder = "" if entry.embedding is None else registry.embedder().id
        entry.question, entry.answer = article.question, article.answer
        entry.domain, entry.question_hash = article.topic
        entry.references = list(article.references)
        if article.passage_ids is not None:
            entry.passage_ids = list(article.passage_ids)

    def copy(self, source: Content, entry: Entry) -> None:
        self.rewrite(entry, source.article)
        entry.passage_ids = source.passage_ids
        entry.integrity, entry.integrity_parts = source.integrity, source.integrity_parts

    def save(self, entry: Entry, note: str, based_on: int | None = None) -> None:
        """Does nothing if nothing changed, so every action is safe to repeat."""
        content = {name: getattr(entry, name) for name in _KEPT_FIELDS}
        last = entry.history.values(*_KEPT_FIELDS).first() if entry.version else None
        if content == last:
            return
        refuse_if_overtaken(Revision.objects.filter(entry=entry.pk), based_on)
        if entry.status != Status.RETIRED and selectors.topic_taken(entry.article, entry.pk):
            raise Conflict("This domain already has an entry for this question.", field="question")
        entry.version, entry.updated_at = entry.version + 1, self.now
        entry.save()
        _cite(entry, last)
        self._record(entry, content, note)
        if last and (last["answer"] != entry.answer or entry.status == Status.RETIRED):
            entry.reports.filter(resolved_at=None).update(resolved_at=self.now)
        if entry.status == Status.CANONICAL:
            self.published.append(entry)

    def retire(self, entry: Entry, note: str) -> None:
        entry.status, entry.is_shared = Status.RETIRED, False
        if entry.owner_id is None:
            self.save(entry, note)
        else:
            Entry.objects.filter(pk=entry.pk).update(status=entry.status, updated_at=self.now)

    def _record(self, entry: Entry, content: dict[str, object], note: str) -> None:
        Revision.objects.create(
            entry=entry,
            number=entry.version,
            author_id=self.author_id,
            note=clean(note)[:_LONGEST_NOTE],
            created_at=self.now,
            **content,
        )


def _cite(entry: Entry, last: Mapping[str, Any] | None) -> None:
    if entry.passage_ids or (last and last["passage_ids"]):
        is_same = last and (last["question"], last["answer"]) == (entry.question, entry.answer)
        ids = entry.passage_ids
        cite(entry_id=entry.pk, passage_ids=ids, is_article=True, is_rewritten=not is_same)


@contextmanager
def session(author_id: int | None, now: datetime, questions: Sequence[str] = ()) -> Iterator[Edit]:
    """One transaction, and one writer at a time. `questions` are embedded before it starts."""
    edit = Edit(author_id, now, embedding.vectors_if_possible(questions))
    with transaction.atomic():
        versions.bump_shared("encyclopedia")
        yield edit
        if edit.published:
            questions = [entry.question for entry in edit.published]
            override_answers(questions=questions, source="encyclopedia", now=now)
        if embedding.lacking_a_vector().filter(owner=None).exists():
            enqueue(tasks.embed_entries)

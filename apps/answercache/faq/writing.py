"""The one way that global entries are written, alone or a file at a time."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import CharField
from django.db.models.functions import Cast

from apps.answercache import tasks
from apps.answercache.citing.services import cite
from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import Saved, generated_wordings, staff_wordings
from apps.answercache.invalidation.overrides import override_answers
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.locks import lock_faq
from apps.answercache.models import (
    AnswerCacheScope,
    FaqEntry,
    Flag,
    Phrasing,
    PhrasingKind,
    Revision,
)
from apps.core import versions
from apps.core.errors import Invalid
from apps.core.queue import enqueue
from apps.core.vectors import Vector
from apps.language.normalize import question_hash
from apps.providers import registry
from apps.providers.query import plain
from apps.providers.types import ModelError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stamp:
    """Who made a change and why, for its revision. No author means a command made it."""

    author_id: int | None
    note: str
    now: datetime


@dataclass(frozen=True)
class Edit:
    content: Content
    before: Saved | None = None
    # Set when the content is the built-in FAQ's own, which a later seeding may then update.
    seed_key: str = ""
    restores: bool = False
    # A new entry that cited passages where it came from, and is withheld until staff see to it.
    lacks_sources: bool = False

    @property
    def is_live(self) -> bool:
        return self.before is None or self.before.entry.is_valid or self.restores

    @property
    def is_noop(self) -> bool:
        return self.before is not None and self.before.content == self.content and not self.restores

    @property
    def is_rewritten(self) -> bool:
        old, new = self.before.content if self.before else self.content, self.content
        return (old.question, old.answer) != (new.question, new.answer)

    @property
    def changes_serving(self) -> bool:
        if self.before is None or self.restores:
            return True
        old, new = self.before.content, self.content
        is_recited = old.passage_ids != new.passage_ids
        return is_recited or old.answer != new.answer or _wordings(old) != _wordings(new)


def check_cap(count: int, advice: str) -> None:
    limit = settings.CACHE_GLOBAL_LIMIT
    if count > limit:
        message = f"That would make {count:,} global entries; the limit is {limit:,}. {advice}"
        raise Invalid(message, code="too_many_entries")


def embed_wordings(contents: Iterable[Content]) -> dict[str, Vector]:
    """Call before the transaction. If the embedder fails, the next refit fills in the gaps."""
    embedder = registry.embedder()
    texts = {text for content in contents for text, _ in _wordings(content)}
    stored = staff_wordings().filter(embedder=embedder.id, text__in=texts)
    vectors: dict[str, Vector] = dict(stored.values_list("text", "embedding"))
    missing = sorted(texts - vectors.keys())
    try:
        made = embedder.embed([plain(text) for text in missing]) if missing else ()
        return vectors | dict(zip(missing, made, strict=True))
    except ModelError as error:
        logger.warning("Could not embed FAQ wordings: %s", error.code)
        return vectors


def write(edits: Sequence[Edit], vectors: Mapping[str, Vector], stamp: Stamp) -> list[FaqEntry]:
    """Call in a transaction that holds `lock_faq`."""
    _free_questions(edits)
    entries = [_write_entry(edit, stamp.now) for edit in edits]
    written = list(zip(entries, edits, strict=True))
    changed = [(entry, edit.content) for entry, edit in written if edit.changes_serving]
    generated_wordings().filter(entry__in=[e for e, edit in written if edit.is_rewritten]).delete()
    _replace_wordings(changed, vectors)
    for entry, edit in written:
        _cite(entry, edit)
    _record([Saved(entry, edit.content) for entry, edit in written], stamp)
    if live := [entry.pk for entry, _ in changed if entry.is_valid]:
        publish(entry_ids=live, source=_source(stamp), now=stamp.now)
    return entries


def retire(entries: Sequence[Saved], stamp: Stamp) -> None:
    if entries:
        ids = [saved.entry.pk for saved in entries]
        _announce()
        invalidate(FaqEntry.objects.filter(pk__in=ids), Cause.RETIRED, stamp.now, _source(stamp))
        Flag.objects.filter(entry__in=ids, resolved_at=None).update(resolved_at=stamp.now)
        _record(entries, stamp)


def publish(*, entry_ids: Collection[UUID], source: str, now: datetime) -> None:
    """After writing entries: serve them, also to users who had hidden or cached another answer."""
    _announce()
    entries = FaqEntry.objects.filter(pk__in=entry_ids)
    entries.update(last_validated_at=now)
    Phrasing.objects.filter(entry__in=entries, kind=PhrasingKind.ALIAS).delete()
    Flag.objects.filter(entry__in=entries, hides_entry=True).update(hides_entry=False)
    answered = Phrasing.objects.filter(
        entry__in=FaqEntry.objects.served().filter(pk__in=entry_ids),
        kind__in=[PhrasingKind.QUESTION, PhrasingKind.STAFF],
    )
    questions = list(answered.values_list("text", flat=True))
    override_answers(questions=questions, source=source, now=now)


def _announce() -> None:
    lock_faq()
    versions.bump_shared("faq")
    enqueue(tasks.refit_faq)


def _free_questions(edits: Sequence[Edit]) -> None:
    """One entry may take the question that another gives up, whichever is written first."""
    reworded = [
        edit.before.entry.pk
        for edit in edits
        if edit.before and edit.before.entry.question_hash != question_hash(edit.content.question)
    ]
    FaqEntry.objects.filter(pk__in=reworded).update(question_hash=Cast("pk", CharField()))


def _write_entry(edit: Edit, now: datetime) -> FaqEntry:
    columns = _columns(edit)
    if edit.before is None:
        return FaqEntry.objects.create(scope=AnswerCacheScope.GLOBAL, created_at=now, **columns)
    entry = edit.before.entry
    if entry.answer_text != edit.content.answer:
        entry.flags.filter(resolved_at=None).update(resolved_at=now)
    for name, value in columns.items():
        setattr(entry, name, value)
    # Naming the columns leaves alone the hit counters, which change under our feet.
    entry.save(update_fields=list(columns))
    return entry


def _columns(edit: Edit) -> dict[str, object]:
    content = edit.content
    columns: dict[str, object] = {
        "question_text": content.question,
        "question_hash": question_hash(content.question),
        "answer_text": content.answer,
        "is_awaiting_answer": not content.answer,
        "category": content.category,
        "key": content.key,
        "is_pinned": content.is_pinned,
        "review_on": content.review_on,
        "passage_ids": list(content.passage_ids),
        "is_staff_edited": not edit.seed_key,
    }
    if edit.is_rewritten:
        columns["is_phrased"] = False
    if edit.seed_key:
        columns["seed_key"] = edit.seed_key
    if edit.restores:
        columns |= {"is_valid": True, "invalidated_at": None, "invalidation_reason": ""}
    return columns


def _cite(entry: FaqEntry, edit: Edit) -> None:
    ids = edit.content.passage_ids
    if ids or (edit.before and edit.before.content.passage_ids):
        cite(entry_id=entry.pk, passage_ids=ids, is_article=False, is_rewritten=edit.is_rewritten)


def _replace_wordings(
    changed: Sequence[tuple[FaqEntry, Content]], vectors: Mapping[str, Vector]
) -> None:
    embedder_id = registry.embedder().id
    staff_wordings().filter(entry__in=[entry.pk for entry, _ in changed]).delete()
    rows = [
        Phrasing.of(text, vectors.get(text), embedder_id, entry=entry, kind=kind)
        for entry, content in changed
        for text, kind in _wordings(content)
    ]
    generated_wordings().filter(question_hash__in=[row.question_hash for row in rows]).delete()
    Phrasing.objects.bulk_create(rows, batch_size=500)


def _wordings(content: Content) -> list[tuple[str, PhrasingKind]]:
    return [
        (content.question, PhrasingKind.QUESTION),
        *((text, PhrasingKind.STAFF) for text in content.phrasings),
        *((text, PhrasingKind.COUNTER) for text in content.counter_examples),
    ]


def _record(entries: Sequence[Saved], stamp: Stamp) -> None:
    Revision.objects.bulk_create(
        Revision(
            entry=saved.entry,
            author_id=stamp.author_id,
            content=saved.content.as_json(),
            note=stamp.note[:200],
            created_at=stamp.now,
        )
        for saved in entries
    )


def _source(stamp: Stamp) -> str:
    return "command" if stamp.author_id is None else f"staff:{stamp.author_id}"

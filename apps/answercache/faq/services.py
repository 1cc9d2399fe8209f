"""What staff do to one global entry at a time."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction

from apps.answercache.citing.services import swapped
from apps.answercache.faq import writing
from apps.answercache.faq.content import Content, checked
from apps.answercache.faq.selectors import live_entries, load, load_one
from apps.answercache.faq.writing import Edit, Stamp
from apps.answercache.locks import lock_faq
from apps.answercache.models import CitedPassage, FaqEntry, Flag, Revision
from apps.core.errors import Conflict, Invalid
from apps.language.normalize import question_hash


def create_entry(*, content: Content, stamp: Stamp) -> FaqEntry:
    edit = Edit(checked(content))
    return _save(lambda: edit, stamp)


def update_entry(
    *, entry_id: UUID, content: Content, stamp: Stamp, based_on: int | None = None
) -> FaqEntry:
    """`based_on` is the revision that the editor saw; a newer one is never overwritten."""

    def unless_overtaken(_: Content) -> Content:
        newer = Revision.objects.filter(entry=entry_id, pk__gt=based_on or 0)
        if based_on is not None and newer.exists():
            raise Conflict(
                "Someone changed this entry while you were editing it. "
                "Look at its history, or save again to replace their version."
            )
        return content

    return _change(entry_id, unless_overtaken, stamp)


def roll_back(*, revision: Revision, stamp: Stamp) -> FaqEntry:
    """The key stays, since a file goes on knowing the entry by it."""
    content = Content.from_json(revision.content)
    return _change(revision.entry_id, lambda old: replace(content, key=old.key), stamp)


def add_phrasing(*, entry_id: UUID, text: str, stamp: Stamp) -> FaqEntry:
    return _change(entry_id, lambda old: replace(old, phrasings=(*old.phrasings, text)), stamp)


def add_counter_example(*, entry_id: UUID, text: str, stamp: Stamp) -> FaqEntry:
    def add(old: Content) -> Content:
        return replace(old, counter_examples=(*old.counter_examples, text))

    return _change(entry_id, add, stamp)


def set_pinned(*, entry_id: UUID, is_pinned: bool, stamp: Stamp) -> FaqEntry:
    return _change(entry_id, lambda old: replace(old, is_pinned=is_pinned), stamp)


def swap_passage(
    *, entry_id: UUID, old: CitedPassage, new_id: int | None, stamp: Stamp
) -> FaqEntry:
    """The entry cites another passage in place of `old`, or none."""

    def swap(content: Content) -> Content:
        answer, passage_ids = swapped(content.answer, content.passage_ids, old, new_id)
        return replace(content, answer=answer, passage_ids=passage_ids)

    return _change(entry_id, swap, stamp)


def confirm_entry(*, entry_id: UUID, stamp: Stamp) -> FaqEntry:
    """Record that staff looked at the entry and are keeping it until its next review."""
    review_on = stamp.now.date() + timedelta(days=settings.FAQ_REVIEW_DAYS)
    entry = _change(entry_id, lambda old: replace(old, review_on=review_on), stamp)
    FaqEntry.objects.filter(pk=entry_id).update(last_validated_at=stamp.now)
    return entry


def restore_entry(*, entry_id: UUID, stamp: Stamp) -> FaqEntry:
    def plan() -> Edit:
        before = load_one(entry_id)
        return Edit(before.content, before, restores=not before.entry.is_valid)

    return _save(plan, stamp)


@transaction.atomic
def retire_entries(*, entry_ids: Collection[UUID], stamp: Stamp) -> int:
    lock_faq()
    entries = load(live_entries().filter(pk__in=entry_ids))
    writing.retire(entries, stamp)
    return len(entries)


def resolve_flag(*, flag_id: int, stamp: Stamp) -> None:
    Flag.objects.filter(pk=flag_id, resolved_at=None).update(resolved_at=stamp.now)


def _change(entry_id: UUID, change: Callable[[Content], Content], stamp: Stamp) -> FaqEntry:
    def plan() -> Edit:
        before = load_one(entry_id)
        return Edit(checked(change(before.content)), before)

    return _save(plan, stamp)


def _save(plan: Callable[[], Edit], stamp: Stamp) -> FaqEntry:
    """Plans twice: to learn what to embed, which is slow, and again under the lock."""
    vectors = writing.embed_wordings([plan().content])
    with transaction.atomic():
        lock_faq()
        edit = plan()
        if edit.before and edit.is_noop:
            return edit.before.entry
        _check_key(edit)
        if edit.is_live:
            _check_room(edit)
        return writing.write([edit], vectors, stamp)[0]


def _check_key(edit: Edit) -> None:
    others = FaqEntry.objects.exclude(pk__in=[edit.before.entry.pk] if edit.before else [])
    if edit.content.key and (twin := others.filter(key=edit.content.key).first()):
        message = f"The {'' if twin.is_valid else 'retired '}entry “{twin}” already has this key."
        raise Invalid(message, code="duplicate_key", field="key")


def _check_room(edit: Edit) -> None:
    others = live_entries().exclude(pk__in=[edit.before.entry.pk] if edit.before else [])
    if twin := others.filter(question_hash=question_hash(edit.content.question)).first():
        message = f"The entry “{twin}” already has this question. Edit that one instead."
        raise Invalid(message, code="duplicate_question", field="question")
    if edit.before is None or edit.restores:
        writing.check_cap(others.count() + 1, "Retire one first.")

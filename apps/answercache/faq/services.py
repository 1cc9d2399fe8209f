"""What staff do to global entries. Each action is written whole or not at all."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction

from apps.answercache.citing.services import swapped
from apps.answercache.faq import writing
from apps.answercache.faq.content import Content, checked
from apps.answercache.faq.overtaking import refuse_if_overtaken
from apps.answercache.faq.selectors import live_entries, load, load_one
from apps.answercache.faq.writing import Edit, Stamp
from apps.answercache.locks import lock_faq
from apps.answercache.models import CitedPassage, FaqEntry, Flag, Revision
from apps.answercache.quality.rejection import drop_stand_ins
from apps.core.errors import Invalid
from apps.core.vectors import Vector
from apps.language.normalize import question_hash

Change = Callable[[Content], Content]


def create_entry(*, content: Content, stamp: Stamp) -> FaqEntry:
    edit = Edit(checked(content))
    return _save(lambda: edit, stamp)


def update_entry(
    *, entry_id: UUID, content: Content, stamp: Stamp, based_on: int | None = None
) -> FaqEntry:
    """`based_on` is the revision that the editor saw; a newer one is never overwritten."""
    return _save(partial(_edit_as_seen, entry_id, lambda _: content, based_on), stamp)


def roll_back(
    *, revision: Revision, stamp: Stamp, based_on: int | None = None, restores: bool = False
) -> FaqEntry:
    """The key stays, since a file goes on knowing the entry by it."""
    entry_id, content = revision.entry_id, Content.from_json(revision.content)

    def plan() -> Edit:
        edit = _edit_as_seen(entry_id, lambda old: replace(content, key=old.key), based_on)
        return replace(edit, restores=restores and not edit.is_live)

    return _save(plan, stamp)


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
    return _save(partial(_restoring, entry_id), stamp)


def restore_entries(*, entry_ids: Collection[UUID], stamp: Stamp) -> int:
    """All of those that are retired, or none."""
    retired = FaqEntry.objects.filter(pk__in=entry_ids, is_valid=False)
    if ids := list(retired.values_list("pk", flat=True)):
        advice = "Nothing was restored. Choose fewer, or retire others first."
        writing.check_cap(live_entries().count() + len(ids), advice)
    return len(_save_all([partial(_restoring, entry_id) for entry_id in ids], stamp))


def pin_entries(*, entry_ids: Collection[UUID], is_pinned: bool, stamp: Stamp) -> int:
    """Counts those that were not so already."""
    others = FaqEntry.objects.filter(pk__in=entry_ids).exclude(is_pinned=is_pinned)
    pin = partial(replace, is_pinned=is_pinned)
    return len(_save_all([partial(_edit, entry.pk, pin) for entry in others], stamp))


@transaction.atomic
def retire_entries(*, entry_ids: Collection[UUID], stamp: Stamp) -> int:
    lock_faq()
    entries = load(live_entries().filter(pk__in=entry_ids))
    writing.retire(entries, stamp)
    return len(entries)


@transaction.atomic
def resolve_flag(*, flag_id: int, stamp: Stamp) -> None:
    """The entry stands, and is served again to the user who flagged it."""
    lock_faq()
    flags = Flag.objects.filter(pk=flag_id, resolved_at=None)
    flag = flags.first()
    flags.update(resolved_at=stamp.now)
    if flag and flag.user_id:
        Flag.objects.filter(entry=flag.entry_id, user=flag.user_id).update(hides_entry=False)
        asked = (*load_one(flag.entry_id).content.wordings, flag.question)
        drop_stand_ins(user_id=flag.user_id, entry_id=flag.entry_id, questions=asked, now=stamp.now)


def _change(entry_id: UUID, change: Change, stamp: Stamp) -> FaqEntry:
    return _save(partial(_edit, entry_id, change), stamp)


def _edit(entry_id: UUID, change: Change) -> Edit:
    before = load_one(entry_id)
    return Edit(checked(change(before.content)), before)


def _edit_as_seen(entry_id: UUID, change: Change, based_on: int | None) -> Edit:
    """A form that is sent twice changes nothing the second time, so it overtakes nobody."""
    edit = _edit(entry_id, change)
    if not edit.is_noop:
        refuse_if_overtaken(Revision.objects.filter(entry=entry_id), based_on)
    return edit


def _restoring(entry_id: UUID) -> Edit:
    before = load_one(entry_id)
    return Edit(before.content, before, restores=not before.entry.is_valid)


def _save(plan: Callable[[], Edit], stamp: Stamp) -> FaqEntry:
    return _save_all([plan], stamp)[0]


def _save_all(plans: Sequence[Callable[[], Edit]], stamp: Stamp) -> list[FaqEntry]:
    """Plans twice: to learn what to embed, which is slow, and again under the lock."""
    vectors = writing.embed_wordings([plan().content for plan in plans])
    with transaction.atomic():
        lock_faq()
        return [_write(plan(), vectors, stamp) for plan in plans]


def _write(edit: Edit, vectors: Mapping[str, Vector], stamp: Stamp) -> FaqEntry:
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

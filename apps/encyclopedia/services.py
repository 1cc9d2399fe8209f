"""What is done to entries. Every change by staff makes a revision, and takes effect at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from django.db import transaction

from apps.answercache.citing.services import swapped
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.locks import lock_entry, lock_faq
from apps.answercache.models import AnswerCache, CitedPassage
from apps.answercache.quality.rejection import drop_stand_ins
from apps.core.errors import Conflict, NotFound
from apps.core.text import clean
from apps.encyclopedia import drafts, editing, library_drafts, selectors
from apps.encyclopedia.articles import Article, checked
from apps.encyclopedia.editing import Edit
from apps.encyclopedia.models import Entry, Report, Status


def write_entry(
    *,
    article: Article,
    author_id: int | None,
    now: datetime,
    entry_id: UUID | None = None,
    publish: bool = False,
    note: str = "",
    shares: bool = False,
    based_on: int | None = None,
) -> Entry:
    """Unless published or shared, a new entry is a draft that is served to nobody.

    `based_on` is the revision that the editor saw; a newer one is never overwritten.
    """
    article = checked(article)
    with editing.session(author_id, now, questions=[article.question]) as edit:
        entry = Entry(created_at=now, version=0)
        if entry_id:
            entry = _taken_over(entry_id, edit, article, may_replace=publish or shares)
        edit.rewrite(entry, article)
        if publish:
            entry.status, entry.is_shared = Status.CANONICAL, True
        elif shares:
            _mark_shared(entry)
        edit.save(entry, note or ("Edited" if entry_id else "Written"), based_on)
    return entry


def share(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    """Serve a draft, flagged as under review, to those who have no better answer."""
    with _changing(entry_id, author_id, now, "Shared") as entry:
        _mark_shared(entry)
    return entry


def approve(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    with _changing(entry_id, author_id, now, "Approved") as entry:
        entry.status, entry.is_shared = Status.CANONICAL, True
    return entry


def swap_passage(
    *, entry_id: UUID, old: CitedPassage, new_id: int | None, author_id: int | None, now: datetime
) -> Entry:
    """The entry cites another passage in place of `old`, or none."""
    note = "Confirmed against a changed source" if new_id else "Dropped a source"
    with _changing(entry_id, author_id, now, note) as entry:
        entry.answer, passage_ids = swapped(entry.answer, entry.passage_ids, old, new_id)
        entry.passage_ids = list(passage_ids)
    return entry


def reject(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    with editing.session(author_id, now) as edit:
        entry = selectors.get_entry(selectors.for_staff(), entry_id)
        if entry.status == Status.CANONICAL:
            raise Conflict("Only a draft can be rejected. Retire a canonical entry instead.")
        _retire(entry, edit, "Rejected")
    return entry


def retire(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    with editing.session(author_id, now) as edit:
        entry = selectors.get_entry(selectors.for_staff(), entry_id)
        _retire(entry, edit, "Retired")
    return entry


def roll_back(
    *,
    entry_id: UUID,
    number: int,
    author_id: int | None,
    now: datetime,
    based_on: int | None = None,
    restores: bool = False,
) -> Entry:
    """Bring an earlier version's text back as a new version.

    The status stays, unless this `restores` a retired entry to what it was before it was retired.
    """
    entry = selectors.get_entry(selectors.for_staff(), entry_id)
    if (revision := entry.history.filter(number=number).first()) is None:
        raise NotFound(f"This entry has no version {number}.")
    with editing.session(author_id, now, questions=[revision.question]) as edit:
        entry = selectors.get_entry(selectors.for_staff(), entry_id)
        edit.copy(revision, entry)
        is_restored = restores and entry.status == Status.RETIRED
        if is_restored and (live := entry.history.exclude(status=Status.RETIRED).first()):
            entry.status, entry.is_shared = live.status, live.is_shared
        edit.save(entry, f"Rolled back to version {number}", based_on)
    return entry


def report_wrong(*, user_id: int | None, entry_id: UUID | str, comment: str, now: datetime) -> None:
    """Ends the user's own draft. A shared entry is put before staff, and hidden from this user."""
    own = Entry.objects.filter(pk=entry_id, owner_id=user_id)
    cached = AnswerCache.objects.filter(pk__in=own.values("cache_entry"))
    invalidate(cached, Cause.CALLED_WRONG, now)
    drafts.retire(own, now)
    if Entry.objects.filter(pk=entry_id, is_shared=True).exists():
        report = Report(entry_id=entry_id, user_id=user_id, comment=clean(comment), created_at=now)
        Report.objects.bulk_create([report], ignore_conflicts=True)
        is_bare = {"entry_id": entry_id, "user_id": user_id, "resolved_at": None, "comment": ""}
        Report.objects.filter(**is_bare).update(comment=report.comment)


@transaction.atomic
def resolve_reports(*, entry_id: UUID, now: datetime) -> int:
    """The entry stands, and is served again to those who reported it."""
    lock_faq()
    reports = Report.objects.filter(entry_id=entry_id, resolved_at=None)
    for user_id, question in reports.exclude(user=None).values_list("user", "entry__question"):
        drop_stand_ins(user_id=user_id, entry_id=entry_id, questions=[question], now=now)
    return reports.update(resolved_at=now)


def _mark_shared(entry: Entry) -> None:
    if entry.status == Status.CANONICAL:
        raise Conflict("This topic has a canonical entry. Approve or edit it instead.")
    entry.status, entry.is_shared = Status.DRAFT, True


def _retire(entry: Entry, edit: Edit, note: str) -> None:
    was_draft = entry.status == Status.DRAFT
    edit.retire(entry, note)
    if was_draft:
        drafts.retire(selectors.twins_of(entry), edit.now)


@contextmanager
def _changing(entry_id: UUID, author_id: int | None, now: datetime, note: str) -> Iterator[Entry]:
    with editing.session(author_id, now) as edit:
        entry = _taken_over(entry_id, edit)
        yield entry
        edit.save(entry, note)


def _taken_over(
    entry_id: UUID, edit: Edit, article: Article | None = None, *, may_replace: bool = True
) -> Entry:
    """The staff's entry that a change to this one goes into. A user's draft loses its owner.

    `article` is what the entry is about to say, if that changes.
    """
    if cache_entry_id := selectors.get_entry(selectors.for_staff(), entry_id).cache_entry_id:
        # Its eviction would take the draft with it. Edits of the FAQ lock in this order too.
        lock_faq()
        lock_entry(cache_entry_id)
    entry = selectors.get_entry(selectors.for_staff().select_for_update(of=["self"]), entry_id)
    if entry.owner_id is None:
        return entry
    entry.passage_ids = library_drafts.choose_passages(entry)
    entry.citations, entry.library_sources = [], None
    selectors.twins_of(entry).update(is_offered=False)
    is_moved = article and article.topic != entry.article.topic
    if not is_moved and (holder := selectors.staff_entry_on(entry.article)):
        if not may_replace:
            raise Conflict(
                "This topic already has an entry, so nothing was saved. "
                "Approve this draft to replace that entry, or edit that one."
            )
        edit.copy(entry, holder)
        holder.mode = entry.mode
        entry.delete()
        return holder
    entry.owner_id = entry.cache_entry = entry.expires_at = None
    entry.fingerprint, entry.version = "", 0
    entry.is_offered = entry.searched_vault = False
    return entry

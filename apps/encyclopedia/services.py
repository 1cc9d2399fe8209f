"""What is done to entries. Every change by staff makes a revision, and takes effect at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from apps.answercache.citing.services import swapped
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.locks import lock_entry, lock_faq
from apps.answercache.models import AnswerCache, CitedPassage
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
) -> Entry:
    """Unless published, a new entry is a draft that is served to nobody."""
    article = checked(article)
    with editing.session(author_id, now, questions=[article.question]) as edit:
        entry = _taken_over(entry_id, edit) if entry_id else Entry(created_at=now, version=0)
        edit.rewrite(entry, article)
        if publish:
            entry.status, entry.is_shared = Status.CANONICAL, True
        edit.save(entry, note or ("Edited" if entry_id else "Written"))
    return entry


def share(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    """Serve a draft to everyone, flagged as under review."""
    with _changing(entry_id, author_id, now, "Shared") as entry:
        if entry.status == Status.CANONICAL:
            raise Conflict("This topic has a canonical entry. Approve or edit it instead.")
        entry.status, entry.is_shared = Status.DRAFT, True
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
        edit.retire(entry, "Rejected")
    return entry


def retire(*, entry_id: UUID, author_id: int | None, now: datetime) -> Entry:
    with editing.session(author_id, now) as edit:
        entry = selectors.get_entry(selectors.for_staff(), entry_id)
        edit.retire(entry, "Retired")
    return entry


def roll_back(*, entry_id: UUID, number: int, author_id: int | None, now: datetime) -> Entry:
    """Bring an earlier version's text back as a new version. The status stays as it is."""
    entry = selectors.get_entry(selectors.for_staff(), entry_id)
    if (revision := entry.history.filter(number=number).first()) is None:
        raise NotFound(f"This entry has no version {number}.")
    with editing.session(author_id, now, questions=[revision.question]) as edit:
        entry = selectors.get_entry(selectors.for_staff(), entry_id)
        edit.copy(revision, entry)
        edit.save(entry, f"Rolled back to version {number}")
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


def resolve_reports(*, entry_id: UUID, now: datetime) -> int:
    """The entry stands, and is served again to those who reported it."""
    return Report.objects.filter(entry_id=entry_id, resolved_at=None).update(resolved_at=now)


@contextmanager
def _changing(entry_id: UUID, author_id: int | None, now: datetime, note: str) -> Iterator[Entry]:
    with editing.session(author_id, now) as edit:
        entry = _taken_over(entry_id, edit)
        yield entry
        edit.save(entry, note)


def _taken_over(entry_id: UUID, edit: Edit) -> Entry:
    """The staff's entry that a change to this one goes into. A user's draft loses its owner."""
    if cache_entry_id := selectors.get_entry(selectors.for_staff(), entry_id).cache_entry_id:
        # Its eviction would take the draft with it. Edits of the FAQ lock in this order too.
        lock_faq()
        lock_entry(cache_entry_id)
    entry = selectors.get_entry(selectors.for_staff().select_for_update(of=["self"]), entry_id)
    if entry.owner_id is None:
        return entry
    entry.passage_ids = library_drafts.choose_passages(entry)
    entry.citations, entry.library_sources = [], None
    if holder := selectors.staff_entry_on(entry.article):
        edit.copy(entry, holder)
        holder.mode = entry.mode
        entry.delete()
        return holder
    entry.owner_id = entry.cache_entry = entry.expires_at = None
    entry.fingerprint, entry.version = "", 0
    entry.is_offered = entry.searched_vault = False
    return entry

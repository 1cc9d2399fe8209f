"""Who may see which entries."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest

from apps.answercache.citing import selectors as citing
from apps.answercache.models import AnswerCache
from apps.core.errors import NotFound
from apps.encyclopedia.articles import Article
from apps.encyclopedia.library_drafts import without_outdated
from apps.encyclopedia.models import Entry, Report, Revision, Status
from apps.vault.libraries.access import readable_by
from apps.vault.libraries.erasing import made_from_deleted

_EXPORTED = ("id", "domain", "question", "answer", "status", "citations", "integrity", "created_at")
_IS_LIVE_DRAFT = Q(status=Status.DRAFT) & ~Q(cache_entry__is_valid=False)


def own_drafts(user_id: int) -> QuerySet[Entry]:
    return without_outdated(Entry.objects.filter(_IS_LIVE_DRAFT, owner_id=user_id))


def for_reader(user_id: int, now: datetime) -> QuerySet[Entry]:
    own = Q(pk__in=own_drafts(user_id).filter(expires_at__gt=now))
    withheld = citing.withheld(is_article=True, libraries=readable_by(user_id))
    shared = Q(is_shared=True) & ~Q(pk__in=withheld)
    return Entry.objects.filter(shared | own).defer("embedding")


def history_for_reader(user_id: int, entry: Entry) -> QuerySet[Revision]:
    """The versions that were served, but for those that cited what this user cannot read."""
    served, libraries = entry.history.filter(is_shared=True), readable_by(user_id)
    cited = citing.passages().filter(entry_id=entry.pk)
    readable = [passage.pk for passage in cited if citing.may_read(passage, libraries)]
    return served.filter(passage_ids__contained_by=readable)


def for_staff() -> QuerySet[Entry]:
    """All that a curator may see: the staff's own entries, and the review queue."""
    visible = Q(owner=None) | Q(pk__in=review_queue().values("pk"))
    return Entry.objects.filter(visible, is_private=False).defer("embedding")


def listed_for_staff() -> QuerySet[Entry]:
    """Of the users' drafts on one topic, only the first in line."""
    topic = ("domain", "question_hash")
    queued = Entry.objects.filter(pk__in=review_queue().values("pk"))
    firsts = queued.order_by(*topic, "-is_offered", "created_at").distinct(*topic)
    visible = Q(owner=None) | Q(pk__in=firsts.values("pk"))
    return Entry.objects.filter(visible).defer("embedding")


def twins_of(draft: Entry) -> QuerySet[Entry]:
    """Queued drafts that a decision on this one settles. Another offered text gets its own."""
    on_topic = review_queue().filter(domain=draft.domain, question_hash=draft.question_hash)
    twins = on_topic.filter(Q(is_offered=False) | Q(answer=draft.answer)).exclude(pk=draft.pk)
    return Entry.objects.filter(pk__in=list(twins.values_list("pk", flat=True)))


def review_queue() -> QuerySet[Entry]:
    """Drafts that their askers offered, and those on a popular topic with no entry yet."""
    same_question = Q(question_hash=OuterRef("question_hash"))
    same_topic = Entry.objects.filter(same_question, domain=OuterRef("domain"))
    # Someone who asked in a shallow mode has no draft, but has a cached answer.
    cached = AnswerCache.objects.filter(same_question, scope="user", is_valid=True)
    askers = Greatest(_count("owner", same_topic), _count("user", cached))
    is_covered = Exists(same_topic.filter(owner=None).exclude(status=Status.RETIRED))
    # A draft that its own asker called wrong has lost its cached answer too.
    rejected = same_topic.filter(status=Status.RETIRED, cache_entry__is_valid=True)
    was_rejected = Exists(rejected.filter(answer=OuterRef("answer")))
    is_popular = Q(askers__gte=settings.DRAFT_REVIEW_ASKERS) & ~is_covered & ~was_rejected
    drafts = Entry.objects.filter(_IS_LIVE_DRAFT, owner__isnull=False, is_private=False)
    return without_outdated(drafts.annotate(askers=askers).filter(Q(is_offered=True) | is_popular))


def get_entry(entries: QuerySet[Entry], entry_id: UUID | str) -> Entry:
    if entry := entries.filter(pk=entry_id).first():
        return entry
    raise NotFound("There is no such encyclopedia entry.")


def staff_entry_on(article: Article) -> Entry | None:
    domain, question_hash = article.topic
    on_topic = Entry.objects.filter(owner=None, domain=domain, question_hash=question_hash)
    return on_topic.exclude(status=Status.RETIRED).first()


def replaced_by(entry: Entry) -> Entry | None:
    """The staff's entry that a user's draft would become the next version of."""
    return staff_entry_on(entry.article) if entry.owner_id else None


def topic_taken(article: Article, entry_id: UUID | None) -> bool:
    holder = staff_entry_on(article)
    return holder is not None and holder.pk != entry_id


def export(user_id: int, **_: Any) -> dict[str, Any]:
    live = {str(pk) for pk in own_drafts(user_id).values_list("pk", flat=True)}
    held = Entry.objects.filter(~made_from_deleted(), owner_id=user_id)
    drafts = [
        draft if draft["id"] in live else {**draft, "status": Status.RETIRED}
        for draft in _as_text(held.values(*_EXPORTED))
    ]
    reports = Report.objects.filter(user_id=user_id).values("entry_id", "comment", "created_at")
    return {"drafts": drafts, "encyclopedia_reports": _as_text(reports)}


def _count(field: str, rows: QuerySet[Model]) -> Subquery:
    """Anyone can be any number of visitors, so they do not count."""
    rows = rows.filter(**{f"{field}__is_visitor": False})
    counted = rows.order_by().values("question_hash").annotate(n=Count(field, distinct=True))
    return Subquery(counted.values("n"))


def _as_text(rows: QuerySet[Any, Any]) -> list[dict[str, Any]]:
    return [
        {name: str(v) if isinstance(v, UUID | datetime) else v for name, v in row.items()}
        for row in rows.order_by("created_at")
    ]

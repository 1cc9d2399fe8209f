from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from apps.answercache.faq.writing import Stamp
from apps.console import roles
from apps.console.audience import describe_decision
from apps.console.queues.types import Action, Item, Queue
from apps.console.templatetags.console import ago, share
from apps.encyclopedia import selectors, services
from apps.encyclopedia.models import Entry, Report, Status

_COMMENTS_SHOWN = 10


def _editor(entry: Entry, slug: str) -> str:
    return f"{reverse('admin:encyclopedia_entry_change', args=[entry.pk])}?queue={slug}"


def _describe_draft(entry: Entry) -> Item:
    origin = "offered by its asker" if entry.is_offered else "asked by several users"
    parts = ", ".join(f"{name} {share(part)}" for name, part in entry.integrity_parts.items())
    holder = selectors.replaced_by(entry)
    is_settled = holder and holder.status == Status.CANONICAL
    replacing = "Approving" if is_settled else "Approving or sharing"
    return Item(
        entry.question,
        facts=[
            origin if entry.owner_id else "held by staff",
            entry.domain,
            "shared as under review" if entry.is_shared else "",
            "" if entry.integrity is None else f"integrity {share(entry.integrity)} ({parts})",
        ],
        quotes=[(f"{replacing} it replaces", holder.answer)] if holder else [],
        answer=entry.answer,
        citations=entry.shown_citations,
        link=("Edit", _editor(entry, "drafts")),
        hidden_actions=["share"] if entry.is_shared or is_settled else [],
    )


def _first_reports(now: datetime) -> QuerySet[Report]:
    """One an entry, since its reports are closed together."""
    reports = Report.objects.filter(resolved_at=None, entry__is_shared=True)
    firsts = reports.order_by("entry", "created_at").distinct("entry").values("pk")
    return reports.filter(pk__in=firsts).select_related("entry").order_by("created_at")


def _describe_report(report: Report) -> Item:
    reports = report.entry.reports.filter(resolved_at=None).order_by("created_at")
    count = reports.count()
    return Item(
        report.entry.question,
        facts=[
            f"reported {ago(report.created_at)}",
            "" if report.user_id else "by the judge",
            f"{count:,} reports in all" if count > 1 else "",
        ],
        quotes=[
            ("Comment", each.comment) for each in reports.exclude(comment="")[:_COMMENTS_SHOWN]
        ],
        answer=report.entry.answer,
        link=("Fix the answer", _editor(report.entry, "reported")),
    )


def _decision(service: Callable[..., Entry]) -> Callable[[Any, Stamp], Entry]:
    return lambda entry, stamp: service(entry_id=entry.pk, author_id=stamp.author_id, now=stamp.now)


DRAFTS = Queue(
    "drafts",
    "Encyclopedia drafts",
    "menu_book",
    "Well-supported answers that used no vault, profile or history, and the staff's own drafts.",
    rows=lambda now: (
        selectors.listed_for_staff().filter(status=Status.DRAFT).order_by("created_at")
    ),
    describe=_describe_draft,
    permission=roles.CHANGE_ARTICLES,
    actions={
        "approve": Action(
            "Approve", _decision(services.approve), done=partial(describe_decision, "Approved")
        ),
        "share": Action(
            "Share as a draft", _decision(services.share), done=partial(describe_decision, "Shared")
        ),
        "reject": Action("Reject", _decision(services.reject), done="Rejected."),
    },
)
REPORTED = Queue(
    "reported",
    "Encyclopedia reports",
    "report",
    "Shared entries that someone called wrong. That user is not served the entry meanwhile.",
    rows=_first_reports,
    describe=_describe_report,
    permission=roles.CHANGE_ARTICLES,
    actions={
        "dismiss": Action(
            "The entry stands",
            lambda report, stamp: services.resolve_reports(entry_id=report.entry_id, now=stamp.now),
            done="Its reports are closed.",
        )
    },
)

"""Staff's requests for proposals, each for one library document, and how they went."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from apps.answercache.models import ProposalRun
from apps.console.proposals import drafting, review
from apps.core.errors import Conflict, NotFound
from apps.core.versions import lock_vault
from apps.providers import registry
from apps.vault.models import Document

_OVERDUE = timedelta(minutes=2)
# Longer than a run's few model calls can take.
_ABANDONED = timedelta(minutes=30)
_SHOWN_FOR = timedelta(days=1)
_MOST_SHOWN = 5


@transaction.atomic
def request_proposals(*, document_id: UUID, now: datetime) -> ProposalRun:
    """Safe to repeat while one is under way."""
    documents = Document.objects.filter(pk=document_id, user__held_library__isnull=False)
    for holder_id in documents.values_list("user_id", flat=True):
        lock_vault(holder_id)
    if (document := documents.first()) is None:
        raise NotFound("There is no such library document.")
    if registry.main_model() is None:
        raise Conflict("No model is set. Set DEPTHAWARE_MODEL to have entries proposed.")
    if not document.searchable:
        raise Conflict("The document is not indexed yet, so there is nothing to read.")
    if review.room() <= 0:
        raise Conflict(drafting.NO_ROOM)
    run, _ = ProposalRun.objects.get_or_create(document=document, defaults={"requested_at": now})
    if run.finished_at:
        if document.content_changed_at and document.content_changed_at > run.requested_at:
            run.next_position = 0
        run.requested_at, run.started_at, run.finished_at, run.outcome = now, None, None, ""
        run.save()
    return run


def carry_out(*, run_id: int, now: datetime) -> None:
    mine = ProposalRun.objects.filter(pk=run_id, started_at=now)
    if _free(now).filter(pk=run_id).update(started_at=now) and (run := mine.first()):
        report = drafting.Report(run.next_position, problem="It failed on our side.")
        try:
            report = drafting.propose_from(run.document_id, run.next_position)
        finally:
            mine.update(finished_at=now, next_position=report.next_position, outcome=report.summary)


def overdue(now: datetime) -> list[int]:
    """Those whose message was lost, or whose worker died."""
    return list(_free(now).filter(requested_at__lt=now - _OVERDUE).values_list("pk", flat=True))


def news(now: datetime) -> list[str]:
    recent = Q(finished_at=None) | Q(finished_at__gt=now - _SHOWN_FOR)
    runs = ProposalRun.objects.filter(recent).select_related("document").order_by("-requested_at")
    waiting = "Being read. Reload this page in a moment."
    return [f"“{run.document}”: {run.outcome or waiting}" for run in runs[:_MOST_SHOWN]]


def _free(now: datetime) -> QuerySet[ProposalRun]:
    is_free = Q(started_at=None) | Q(started_at__lt=now - _ABANDONED)
    return ProposalRun.objects.filter(is_free, finished_at=None)

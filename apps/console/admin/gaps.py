"""The Gaps page: what people asked about and got no curated answer for."""

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.console import roles, tasks
from apps.console.admin.base import console_page, reporting, route
from apps.console.gaps.counting import is_behind
from apps.console.gaps.listing import ORDERS, describe_gap, dismiss_gap, open_subjects
from apps.core import redis
from apps.core.queue import enqueue

_PAGE_SIZE = 20
_SECONDS_BETWEEN_COUNTS = 10


def urls() -> list[URLPattern]:
    return [
        route("gaps/", gaps_page, "faq_gaps", roles.CHANGE_FAQ),
        route("gaps/<int:subject_id>/dismiss/", dismiss, "faq_gap_dismiss", roles.CHANGE_FAQ),
    ]


def gaps_page(request: HttpRequest) -> HttpResponse:
    order = request.GET.get("order", "")
    order = order if order in ORDERS else next(iter(ORDERS))
    page = Paginator(open_subjects(order), _PAGE_SIZE).get_page(request.GET.get("page"))
    if behind := is_behind():
        _ask_for_a_count()
    context = {
        "gaps": [describe_gap(subject) for subject in page],
        "page": page,
        "order": order,
        "orders": {name: label for name, (label, _) in ORDERS.items()},
        "days": settings.CANDIDATE_DAYS,
        "is_behind": behind,
    }
    return console_page(request, "gaps", "Gaps", context)


@require_POST
def dismiss(request: HttpRequest, subject_id: int) -> HttpResponse:
    with reporting(request, "Dismissed. It comes back if a visitor or three users ask again."):
        dismiss_gap(subject_id=subject_id, now=timezone.now())
    return redirect("admin:faq_gaps")


def _ask_for_a_count() -> None:
    """Whoever is looking need not wait for beat."""
    if redis.claim("gaps:asked", seconds=_SECONDS_BETWEEN_COUNTS):
        enqueue(tasks.find_candidates)

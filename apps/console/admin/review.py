"""The review page: every queue in one place, each item with its one-step actions."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone

from apps.accounts.authentication import user_of
from apps.console import roles
from apps.console.admin.base import console_page, reporting, route, stamp
from apps.console.queues import QUEUES
from apps.console.queues.types import Queue
from apps.core.errors import Conflict, Invalid

_PAGE_SIZE = 25


def urls() -> list[URLPattern]:
    return [
        route("review/", first_queue, "review", roles.VIEW_FAQ),
        route("review/<slug:slug>/", queue_page, "review_queue", roles.VIEW_FAQ),
    ]


def queue_counts(request: HttpRequest) -> dict[Queue, int]:
    now, staff = timezone.now(), user_of(request)
    return {
        queue: queue.count(now) for queue in QUEUES.values() if staff.has_perm(queue.permission)
    }


def first_queue(request: HttpRequest) -> HttpResponse:
    busy = (queue.slug for queue, count in queue_counts(request).items() if count)
    return redirect("admin:review_queue", next(busy, next(iter(QUEUES))))


def queue_page(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in QUEUES:
        raise Http404
    queue = QUEUES[slug]
    if not user_of(request).has_perm(queue.permission):
        raise PermissionDenied
    if request.method == "POST":
        _act(request, queue)
        return redirect(request.get_full_path())
    # Before the rows, so that it never tells of one that the page lacks.
    news = queue.news(timezone.now())
    page = Paginator(queue.rows(timezone.now()), _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "queue": queue,
        "counts": queue_counts(request),
        "news": news,
        "page": page,
        "items": [(queue.key(row), queue.describe(row)) for row in page],
    }
    return console_page(request, "review", "Review", context)


def _act(request: HttpRequest, queue: Queue) -> None:
    action = queue.actions.get(request.POST.get("action", ""))
    if action is None:
        raise Http404
    with reporting(request):
        rows = {queue.key(row): row for row in queue.rows(timezone.now())}
        row = rows.get(request.POST.get("item", ""))
        if row is None:
            raise Invalid("That item has already left the queue.")
        if (seen := request.POST.get("seen")) and seen != queue.describe(row).digest:
            raise Conflict("That item changed after you opened this page. Read it again first.")
        result = action.run(row, stamp(request, action.note))
        messages.success(request, action.done(result) if callable(action.done) else action.done)

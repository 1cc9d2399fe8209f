"""The test box: what a question would get, and teaching an entry from there."""

from dataclasses import asdict
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.views.decorators.http import require_POST

from apps.answercache.lookup.explain import explain
from apps.answercache.models import FaqEntry
from apps.chat.stages.look_up import tiers_by_priority
from apps.console import roles, teaching
from apps.console.admin.base import console_page, reporting, route, stamp, uuid_or_none
from apps.console.teaching import Lesson, Role
from apps.core.errors import AppError, Conflict
from apps.core.text import clean
from apps.encyclopedia.lookup import withheld_near
from apps.providers.query import Query

_LAST_LESSON = "console.last_lesson"


def urls() -> list[URLPattern]:
    return [
        route("test/", test_box, "faq_test", roles.VIEW_FAQ),
        route("test/teach/", teach, "faq_teach", roles.CHANGE_FAQ),
        route("test/undo/", undo, "faq_undo", roles.CHANGE_FAQ),
        route("<uuid:entry_id>/teach/", teach, "faq_teach", roles.CHANGE_FAQ),
    ]


def test_box(request: HttpRequest) -> HttpResponse:
    question = clean(request.GET.get("question", "")).strip()[: settings.MAX_QUESTION_CHARS]
    domain = clean(request.GET.get("domain", ""))
    entries = FaqEntry.objects.only("question_text", "is_valid", "is_awaiting_answer")
    context = {
        "question": question,
        "domain": domain,
        "trial": explain(question, domain, tiers_by_priority()) if question else None,
        "withheld_articles": withheld_near(Query(question), domain) if question else [],
        "entries": entries.order_by("-is_valid", Lower("question_text")),
        "last": _last_lesson(request),
    }
    return console_page(request, "test_box", "Test a question", context)


@require_POST
def teach(request: HttpRequest, entry_id: UUID | None = None) -> HttpResponse:
    """The entry is the one in the address, or else the one chosen in the form."""
    if entry_id := entry_id or uuid_or_none(request.POST.get("entry")):
        try:
            _teach(request, entry_id)
        except AppError as error:
            messages.error(request, error.message)
    else:
        messages.error(request, "Choose an entry.")
    return _back(request)


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    with reporting(request, "Undone."):
        last = request.session.get(_LAST_LESSON)
        # A page in another tab may still offer an earlier one.
        if not last or last["token"] != request.POST.get("token"):
            raise Conflict("That is no longer the last thing you taught. See the entry's history.")
        lesson = Lesson(**last["lesson"])
        teaching.undo(lesson=lesson, stamp=stamp(request, f"Undid adding a {lesson.role}"))
        del request.session[_LAST_LESSON]
    return _back(request)


def _teach(request: HttpRequest, entry_id: UUID) -> None:
    role: Role = "phrasing" if request.POST.get("as") == "phrasing" else "counter-example"
    text, note = clean(request.POST.get("question", "")), f"Added a {role} from the test box"
    lesson = teaching.teach(entry_id=entry_id, text=text, role=role, stamp=stamp(request, note))
    if lesson:
        request.session[_LAST_LESSON] = {"token": uuid4().hex, "lesson": asdict(lesson)}
        messages.success(request, f"{note}.")
    else:
        messages.info(request, "The entry already has this wording.")


def _last_lesson(request: HttpRequest) -> dict[str, Any] | None:
    last = request.session.get(_LAST_LESSON)
    entry = last and FaqEntry.objects.filter(pk=last["lesson"]["entry_id"]).first()
    return {**last, "entry": entry} if last and entry else None


def _back(request: HttpRequest) -> HttpResponse:
    query = {"question": request.POST.get("question", "")}
    if domain := request.POST.get("domain"):
        query["domain"] = domain
    return redirect(reverse("admin:faq_test", query=query))

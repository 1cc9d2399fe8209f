"""The pages and fragments around the entry editor."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, reverse
from django.views.decorators.http import require_POST

from apps.accounts.authentication import user_of
from apps.answercache import tasks
from apps.answercache.citing.selectors import is_withheld
from apps.answercache.faq import generation, services
from apps.answercache.faq.collisions import find_collisions
from apps.answercache.faq.content import LONGEST_TEXT, MOST_PHRASINGS, Content, tidied
from apps.answercache.faq.selectors import generated_wordings
from apps.answercache.models import FaqEntry, Revision
from apps.console import roles
from apps.console.admin import rollbacks
from apps.console.admin.base import console_page, reporting, route, stamp, uuid_or_none
from apps.console.admin.history import history_page
from apps.console.drafting import draft_answer
from apps.console.templatetags.console import render_markdown
from apps.core.api.error_responses import json_error
from apps.core.errors import AppError
from apps.core.queue import enqueue

_EDITOR = "admin:answercache_answercache_change"


def urls() -> list[URLPattern]:
    entry = "<uuid:entry_id>"
    return [
        route("preview/", preview, "markdown_preview"),
        route("collisions/", collisions, "faq_collisions", roles.VIEW_FAQ),
        route("draft/", draft, "faq_draft", roles.CHANGE_FAQ),
        route(f"{entry}/history/", history, "faq_history", roles.VIEW_FAQ),
        route(f"{entry}/history/<int:revision_id>/", roll_back, "faq_roll_back", roles.CHANGE_FAQ),
        route(f"{entry}/delete/", retire, "faq_retire", roles.CHANGE_FAQ),
        route(f"{entry}/restore/", restore, "faq_restore", roles.CHANGE_FAQ),
        route(f"{entry}/generated/", remove_generated, "faq_remove_generated", roles.CHANGE_FAQ),
    ]


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_markdown(request.POST.get("text", "")[:LONGEST_TEXT]))


@require_POST
def collisions(request: HttpRequest) -> HttpResponse:
    phrasings = request.POST.get("phrasing_lines", "").splitlines()[:MOST_PHRASINGS]
    question = request.POST.get("question_text", "")[:LONGEST_TEXT]
    content = tidied(Content(question, phrasings=tuple(phrasings)))
    found = find_collisions(content, entry_id=uuid_or_none(request.GET.get("entry")))
    return render(request, "admin/console/collisions.html", {"collisions": found})


@require_POST
def draft(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse({"answer": draft_answer(request.POST.get("question", ""))})
    except AppError as error:
        return json_error(error)


def history(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    entry = get_object_or_404(FaqEntry, pk=entry_id)
    return history_page(
        request,
        entry=entry,
        editor_url=reverse(_EDITOR, args=[entry_id]),
        revisions=entry.revisions.all(),
        is_retired=not entry.is_valid,
        may_roll_back=user_of(request).has_perm(roles.CHANGE_FAQ),
    )


@require_POST
def roll_back(request: HttpRequest, entry_id: UUID, revision_id: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=revision_id, entry=entry_id)
    entry, then = revision.entry, Content.from_json(revision.content)
    risks = list(rollbacks.citation_risks(entry.passage_ids, then.passage_ids))
    risks += rollbacks.question_risks(entry.question_text, then.wordings)
    if entry.answer_text and not then.answer:
        risks.append("That version has no answer, so the entry would stop being served.")
    if asking := rollbacks.confirmation(request, entry, entry.revisions.all(), risks):
        return asking
    note = f"Rolled back to {revision.created_at:%Y-%m-%d %H:%M}"
    note += "" if entry.is_valid else " and restored"
    with reporting(request):
        seen, signed = rollbacks.based_on(request), stamp(request, note)
        saved = services.roll_back(revision=revision, stamp=signed, based_on=seen, restores=True)
        _report(request, note, saved)
    return redirect("admin:faq_history", entry_id)


def retire(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    entry = get_object_or_404(FaqEntry, pk=entry_id)
    if request.method != "POST":
        return console_page(request, "entry_retire", "Retire an entry", {"entry": entry})
    with reporting(request, f"Retired “{entry}”. It is no longer served."):
        services.retire_entries(entry_ids=[entry_id], stamp=stamp(request, "Retired"))
    return redirect("admin:answercache_answercache_changelist")


@require_POST
def restore(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    with reporting(request):
        entry = services.restore_entry(entry_id=entry_id, stamp=stamp(request, "Restored"))
        _report(request, "Restored", entry)
    return redirect(_EDITOR, entry_id)


@require_POST
def remove_generated(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    chosen, wordings = request.POST.get("wording", ""), generated_wordings().filter(entry=entry_id)
    if chosen != "all":
        wordings = wordings.filter(pk__in=[chosen[:18]] if chosen.isdecimal() else [])
    if generation.remove(wordings):
        enqueue(tasks.refit_faq)
        messages.success(request, "Removed.")
    return redirect(_EDITOR, entry_id)


def _report(request: HttpRequest, done: str, entry: FaqEntry) -> None:
    if entry.is_awaiting_answer:
        messages.warning(request, f"{done}. It is not served until it has an answer.")
    elif is_withheld(entry.passage_ids):
        messages.warning(request, f"{done}. It is withheld, since a passage has changed or gone.")
    else:
        messages.success(request, f"{done}. It is being served.")

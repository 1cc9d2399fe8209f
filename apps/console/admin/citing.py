"""The Sources panel of both editors: the passages that an entry cites, and finding more."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.accounts.authentication import user_of
from apps.answercache.citing import selectors
from apps.answercache.citing.services import MOST_PASSAGES, choose_passage
from apps.answercache.models import CitedPassage
from apps.console import roles, tasks
from apps.console.admin.base import reporting, route, uuid_or_none
from apps.console.proposals import runs
from apps.core.errors import AppError, Invalid
from apps.core.queue import enqueue
from apps.core.text import clean
from apps.language.citations import cited_numbers
from apps.providers.query import Query
from apps.retrieval.search.hybrid import find
from apps.retrieval.types import Scope
from apps.vault.libraries import access
from apps.vault.models import Library

_FOUND = 5
_LONGEST_QUERY = 500
_EDITING = (roles.ADD_FAQ, roles.CHANGE_FAQ, roles.ADD_ARTICLES, roles.CHANGE_ARTICLES)
_PROPOSING = (roles.ADD_FAQ, roles.CHANGE_FAQ, access.VIEW)


class CitedField(forms.RegexField):
    """The ids of `CitedPassage`, with commas between. The panel draws its input."""

    def __init__(self) -> None:
        pattern = r"\A\d{1,18}(,\d{1,18})*\Z"
        super().__init__(pattern, required=False, max_length=1000, widget=forms.HiddenInput)


def ids_in(text: str | None) -> tuple[int, ...]:
    parts = (text or "").split(",")
    return tuple(dict.fromkeys(int(it) for it in parts if it.isdecimal() and len(it) <= 18))


def as_edited(passage_ids: Iterable[int]) -> str:
    """The editor shows a changed passage's difference, so saving accepts its new text."""
    return ",".join(str(each.successor_id or each.pk) for each in selectors.load(passage_ids))


def listed(text: str | None) -> list[CitedPassage]:
    return selectors.load(ids_in(text))


def labels(passage_ids: Iterable[int]) -> list[str]:
    """For the history, where two readings of one passage must look different."""
    cited = selectors.load(passage_ids)
    return [f"{each}, as of {each.created_at:%Y-%m-%d %H:%M:%S}" for each in cited]


def warn_of_sources(request: HttpRequest, answer: str, passage_ids: Sequence[int]) -> None:
    cited = selectors.load(passage_ids)
    if held := [each.number for each in cited if each.obstacle]:
        messages.warning(request, f"It is withheld, since passage [{held[0]}] has changed or gone.")
    if cited and (stray := cited_numbers(answer) - {each.number for each in cited}):
        messages.warning(request, f"The answer has [{min(stray)}], but cites no such passage.")


def urls() -> list[URLPattern]:
    return [
        route("sources/", edit_sources, "cited_sources"),
        route("sources/search/", search, "cited_search", access.VIEW),
        route("propose/", propose, "faq_propose", *_PROPOSING),
        route("propose/<uuid:document_id>/", propose, "faq_propose", *_PROPOSING),
    ]


@require_POST
def edit_sources(request: HttpRequest) -> HttpResponse:
    """Redraws the list. The entry itself changes only when its form is saved."""
    if not any(map(user_of(request).has_perm, _EDITING)):
        raise PermissionDenied
    removed, problem = ids_in(request.POST.get("remove")), ""
    cited = [each for each in listed(request.POST.get("cited")) if each.pk not in removed]
    try:
        for chunk_id in ids_in(request.POST.get("add"))[:1]:
            cited.append(_chosen(request, chunk_id, cited))
    except AppError as error:
        problem = error.message
    context: dict[str, Any] = {"cited": cited, "problem": problem, "may_edit": True}
    context["form_id"] = request.POST.get("form_id", "")
    return render(request, "admin/console/cited_list.html", context)


@require_POST
def search(request: HttpRequest) -> HttpResponse:
    """With no words of its own, it searches for the entry's question."""
    given = (request.POST.get(name, "").strip() for name in ("words", "question", "question_text"))
    words = clean(next(filter(None, given), ""))[:_LONGEST_QUERY]
    scope = Scope(None, holder_ids=tuple(Library.objects.values_list("holder_id", flat=True)))
    found = find(scope, Query(words), _FOUND).passages if words and scope.holder_ids else []
    sources = [passage.as_source(0, cited=False) for passage in found]
    return render(request, "admin/console/cited_found.html", {"found": sources, "words": words})


@require_POST
def propose(request: HttpRequest, document_id: UUID | None = None) -> HttpResponse:
    """The document is the one in the address, or else the one in the form."""
    with reporting(request, "A model is reading the document. Its proposals will appear here."):
        if not (document_id := document_id or uuid_or_none(request.POST.get("document"))):
            raise Invalid("Choose a library document.")
        run = runs.request_proposals(document_id=document_id, now=timezone.now())
        enqueue(tasks.propose_entries, run.pk)
    return redirect("admin:review_queue", "proposed")


def _chosen(request: HttpRequest, chunk_id: int, cited: Sequence[CitedPassage]) -> CitedPassage:
    if not access.may(user_of(request), access.VIEW):
        raise PermissionDenied
    if any(each.chunk_id == chunk_id for each in cited):
        raise Invalid("That passage is cited already.")
    taken = {each.number for each in cited}
    if len(taken) >= MOST_PASSAGES:
        raise Invalid(f"An entry can cite {MOST_PASSAGES} passages at most.")
    return choose_passage(chunk_id=chunk_id, number=min(set(range(1, len(taken) + 2)) - taken))

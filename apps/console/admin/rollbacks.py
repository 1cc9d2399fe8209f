"""Asks before a rollback that overwrites an unseen edit, or changes who is served the entry."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from apps.answercache.citing.following import pieces_of
from apps.answercache.citing.locating import Piece, locate
from apps.answercache.citing.selectors import is_withheld, load
from apps.answercache.faq.overtaking import latest_revision
from apps.answercache.models import CitedPassage
from apps.console.admin.base import console_page
from apps.console.admin.history import changes_in
from apps.language.normalize import normalize
from apps.vault.models import Chunk


class RollbackForm(forms.Form):
    based_on = forms.IntegerField(required=False)
    is_confirmed = forms.BooleanField(required=False)


def based_on(request: HttpRequest) -> int | None:
    """The latest revision that the page showed. A program's POST may name none."""
    return _sent(request).get("based_on")


def confirmation(
    request: HttpRequest, entry: Model, revisions: QuerySet[Any], risks: Sequence[str]
) -> HttpResponse | None:
    """None if the rollback may go ahead."""
    seen = based_on(request)
    unseen = [] if seen is None else changes_in(revisions, after=seen)
    if not unseen and (not risks or _sent(request)["is_confirmed"]):
        return None
    context = {"entry": entry, "risks": risks, "unseen": unseen}
    context["based_on"] = latest_revision(revisions)
    return console_page(request, "roll_back", "Roll back", context)


def question_risks(question_now: str, wordings_then: Sequence[str]) -> Iterator[str]:
    if normalize(question_now) not in map(normalize, wordings_then):
        yield f"That version has another question, so “{question_now}” may stop being served."


def citation_risks(cited_now: Sequence[int], cited_then: Sequence[int]) -> Iterator[str]:
    then = load(cited_then)
    dropped = {each.library for each in load(cited_now)} - {each.library for each in then}
    if cited_now and not cited_then:
        yield "That version cites no passage, so the entry would be served to everyone."
    elif names := ", ".join(sorted(filter(None, dropped))):
        yield f"That version does not cite {names}, so people who may not read it would be served."
    if held := [each.number for each in then if _would_withhold(each)]:
        verb = "stay withheld" if is_withheld(cited_now) else "stop being served"
        yield f"Its passage [{held[0]}] has changed or gone, so the entry would {verb}."


def _would_withhold(passage: CitedPassage) -> bool:
    """A passage that is no longer cited was not followed, so it is looked for afresh."""
    if passage.is_cited or not (passage.document and passage.document.searchable):
        return bool(passage.obstacle)
    chunks = Chunk.objects.filter(document=passage.document).defer("embedding").order_by("position")
    piece = Piece(passage.excerpt, passage.heading, passage.before, passage.after)
    found = locate(piece, pieces_of(chunks))
    return not (found and found.is_same)


def _sent(request: HttpRequest) -> dict[str, Any]:
    form = RollbackForm(request.POST)
    form.is_valid()
    return form.cleaned_data

"""What a curator is shown before an edit, a retirement or an import is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from apps.answercache.faq.content import checked
from apps.answercache.faq.preview import FieldChange, Preview, preview_change
from apps.answercache.faq.selectors import Saved, live_entries, load, load_one
from apps.answercache.faq.writing import Edit
from apps.answercache.models import FaqEntry
from apps.console import roles
from apps.console.admin.base import route
from apps.console.admin.citing import labels
from apps.console.admin.entry_form import EntryForm
from apps.console.admin.history import as_text, field_label
from apps.console.candidates.listing import visible_wordings
from apps.console.differences import Piece, word_diff
from apps.core.errors import Invalid
from apps.language.normalize import question_hash

_MOVES_SHOWN = 200


@dataclass(frozen=True)
class FieldRow:
    label: str
    change: FieldChange
    pieces: Sequence[Piece]


def urls() -> list[URLPattern]:
    entry = "<uuid:entry_id>"
    return [
        route("changes/", of_edit, "faq_changes", roles.ADD_FAQ),
        route(f"{entry}/changes/", of_edit, "faq_changes", roles.CHANGE_FAQ),
        route(f"{entry}/delete/changes/", of_retiring, "faq_retire_changes", roles.CHANGE_FAQ),
    ]


@require_POST
def of_edit(request: HttpRequest, entry_id: UUID | None = None) -> HttpResponse:
    """No content if there is nothing to show, or if saving will refuse the form and say why."""
    edit = _edit_in(request, get_object_or_404(FaqEntry, pk=entry_id) if entry_id else None)
    context = changes_context([edit]) if edit else None
    if context is None or context["preview"].is_empty:
        return HttpResponse(status=204)
    return render(request, "admin/console/changes.html", context)


def of_retiring(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    context = changes_context([], retiring=load(live_entries().filter(pk=entry_id)))
    return render(request, "admin/console/changes.html", context)


def changes_context(edits: Sequence[Edit], *, retiring: Sequence[Saved] = ()) -> dict[str, Any]:
    """For the template `changes.html`."""
    preview = preview_change(edits, retiring=retiring, asked=visible_wordings())
    return {
        "preview": preview,
        "moves": preview.moves[:_MOVES_SHOWN],
        "tally": _tally(preview),
        "edited": [(each.saved.entry, list(map(_row, each.fields))) for each in preview.entries],
    }


def _edit_in(request: HttpRequest, entry: FaqEntry | None) -> Edit | None:
    form = EntryForm(request.POST, instance=entry)
    if not form.is_valid():
        return None
    try:
        edit = Edit(checked(form.content()), load_one(entry.pk) if entry else None)
    except Invalid:
        return None
    twins = live_entries().filter(question_hash=question_hash(edit.content.question))
    return None if edit.is_live and twins.exclude(pk=form.instance.pk).exists() else edit


def _tally(preview: Preview) -> dict[str, int]:
    stop = sum(move.after is None for move in preview.moves)
    start = sum(move.before is None for move in preview.moves)
    return {"stop": stop, "move": len(preview.moves) - stop - start, "start": start}


def _row(change: FieldChange) -> FieldRow:
    """Of a list, only the lines that go or come."""
    old, new = change.old, change.new
    if isinstance(old, tuple) and isinstance(new, tuple):
        gone = [line for line in old if line not in new]
        come = [line for line in new if line not in old]
        if change.name == "passage_ids":
            gone, come = labels(gone), labels(come)
        lines: list[Piece] = [("removed", as_text(gone)), ("added", as_text(come))]
        pieces = [piece for piece in lines if piece[1]] or [("same", "The order changes.")]
    else:
        pieces = word_diff(*("no" if value is False else as_text(value) for value in (old, new)))
    return FieldRow(field_label(change.name), change, pieces)

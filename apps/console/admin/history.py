"""An entry's revisions, each with what it changed, and the guard against two editors."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from apps.answercache.faq.content import Content
from apps.answercache.faq.overtaking import Overtaken, latest_revision
from apps.answercache.models import Revision
from apps.console.admin.base import ServiceForm, console_page
from apps.console.admin.citing import labels
from apps.console.differences import Piece, word_diff
from apps.encyclopedia.models import Revision as ArticleRevision

AnyRevision = Revision | ArticleRevision
Changes = list[tuple[AnyRevision, dict[str, list[Piece]]]]

_SHOWN = 50


class GuardedForm(ServiceForm):
    """Comes back with what a colleague saved meanwhile. Sent again, it replaces that."""

    based_on = forms.IntegerField(required=False, widget=forms.HiddenInput)
    overtaken_by: Changes | None = None

    def guard(self, revisions: QuerySet[Any]) -> None:
        latest = self.initial["based_on"] = latest_revision(revisions)
        if isinstance(self.refusal, Overtaken):
            seen = self.fields["based_on"].to_python(self.data["based_on"])
            self.overtaken_by = changes_in(revisions, after=seen or 0)
            self.data = {**dict(self.data.items()), "based_on": latest}


def history_page(
    request: HttpRequest,
    *,
    entry: Model,
    editor_url: str,
    revisions: QuerySet[Any],
    is_retired: bool,
    may_roll_back: bool,
) -> HttpResponse:
    """A rollback is a POST to the revision's id, under this page's address."""
    context = {"entry": entry, "editor_url": editor_url, "may_roll_back": may_roll_back}
    context |= {"changes": changes_in(revisions), "is_retired": is_retired}
    return console_page(request, "history", "History", context)


def changes_in(revisions: QuerySet[Any], *, after: int = 0) -> Changes:
    """Newest first."""
    newest = list(revisions.select_related("author").order_by("-pk")[: _SHOWN + 1])
    return [
        (revision, changed_fields(_as_shown(earlier) if earlier else {}, _as_shown(revision)))
        for revision, earlier in zip_longest(newest[:_SHOWN], newest[1:])
        if revision.pk > after
    ]


def changed_fields(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, list[Piece]]:
    texts = {name: (as_text(old.get(name)), as_text(new[name])) for name in new}
    return {
        field_label(name): word_diff(before, after)
        for name, (before, after) in texts.items()
        if before != after
    }


def field_label(name: str) -> str:
    if name == "passage_ids":
        return "cited passages"
    return name.removeprefix("is_").replace("_", " ")


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "".join(f"{item}\n" for item in value)
    return "yes" if value is True else str(value or "")


def _as_shown(revision: AnyRevision) -> dict[str, Any]:
    if isinstance(revision, Revision):
        content = Content.from_json(revision.content).as_json()
    else:
        facts = {"passage_ids": revision.passage_ids, "status": revision.status}
        content = asdict(revision.article) | facts | {"is_shared": revision.is_shared}
    return {**content, "passage_ids": labels(content["passage_ids"])}

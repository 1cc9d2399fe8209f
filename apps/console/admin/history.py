"""An entry's revisions, each with what it changed, word by word."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from apps.console.admin.base import console_page
from apps.console.admin.citing import labels
from apps.console.differences import Piece, word_diff

_SHOWN = 50


def history_page(
    request: HttpRequest,
    *,
    entry: Model,
    editor_url: str,
    revisions: QuerySet[Any],
    content_of: Callable[[Any], Mapping[str, Any]],
    may_roll_back: bool,
) -> HttpResponse:
    """A rollback is a POST to the revision's id, under this page's address."""
    newest = list(revisions.select_related("author").order_by("-pk")[: _SHOWN + 1])
    changes = [
        (revision, changed_fields(content_of(earlier) if earlier else {}, content_of(revision)))
        for revision, earlier in zip_longest(newest[:_SHOWN], newest[1:])
    ]
    context = {"entry": entry, "editor_url": editor_url, "may_roll_back": may_roll_back}
    return console_page(request, "history", "History", {**context, "changes": changes})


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


def with_labels(content: Mapping[str, Any]) -> dict[str, Any]:
    return {**content, "passage_ids": labels(content["passage_ids"])}


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "".join(f"{item}\n" for item in value)
    return "yes" if value is True else str(value or "")

"""An entry's revisions, each with what it changed, word by word."""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from apps.console.admin.base import console_page

Piece = tuple[Literal["same", "removed", "added"], str]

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
    return name.removeprefix("is_").replace("_", " ")


def word_diff(before: str, after: str) -> list[Piece]:
    old, new = re.findall(r"\S+\s*|\s+", before), re.findall(r"\S+\s*|\s+", after)
    pieces: list[Piece] = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(
        a=old, b=new
    ).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += (
            [("same", added)] if change == "equal" else [("removed", removed), ("added", added)]
        )
    return [piece for piece in pieces if piece[1]]


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "".join(f"{item}\n" for item in value)
    return "yes" if value is True else str(value or "")

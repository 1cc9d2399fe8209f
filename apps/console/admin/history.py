from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from apps.console.admin.base import console_page
from apps.console.diffs import changed_fields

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

"""The guard against two editors, for the FAQ and the encyclopedia alike."""

from typing import Any

from django.db.models import QuerySet

from apps.core.errors import Conflict


class Overtaken(Conflict):
    def __init__(self) -> None:
        super().__init__("Someone changed this entry after you opened it, so nothing was saved.")


def latest_revision(revisions: QuerySet[Any]) -> int:
    return revisions.order_by("-pk").values_list("pk", flat=True).first() or 0


def refuse_if_overtaken(revisions: QuerySet[Any], based_on: int | None) -> None:
    """`based_on` is the latest revision that the editor saw. None asks for no check."""
    if based_on is not None and latest_revision(revisions) > based_on:
        raise Overtaken

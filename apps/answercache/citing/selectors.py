"""What an entry cites, and who may be served it for that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.answercache.models import CitedPassage, PassageState
from apps.vault.libraries.access import LibrarySources, Readable


@dataclass(frozen=True)
class Sources:
    citations: list[dict[str, Any]] = field(default_factory=list)
    library_sources: LibrarySources = field(default_factory=dict)


def passages() -> QuerySet[CitedPassage]:
    return CitedPassage.objects.select_related("document__user__held_library", "successor")


def load(passage_ids: Iterable[int]) -> list[CitedPassage]:
    ids = list(passage_ids)
    return list(passages().filter(pk__in=ids).order_by("number", "pk")) if ids else []


def sources_for(passage_ids: Sequence[int], libraries: Readable | None) -> Sources | None:
    """None if the entry is not to be served to this reader. Staff's trials have no `libraries`."""
    cited = load(passage_ids)
    if len(cited) < len(passage_ids) or not all(_serves(each, libraries) for each in cited):
        return None
    chunks = {str(each.document_id): (each.successor or each).chunk_id or 0 for each in cited}
    return Sources([each.as_citation() for each in cited], chunks)


def is_withheld(passage_ids: Sequence[int]) -> bool:
    return sources_for(passage_ids, None) is None


def may_read(passage: CitedPassage, libraries: Readable) -> bool:
    return passage.document is not None and passage.document.user_id in libraries.holder_ids


def withheld(*, is_article: bool, libraries: Readable | None = None) -> dict[UUID, CitedPassage]:
    """The entries that are not served to this reader, or to anyone, each with a passage why."""
    cited = passages().filter(is_cited=True, is_article=is_article).order_by("-number")
    lean = cited.select_related(None).select_related("document").defer("excerpt")
    return {each.entry_id: each for each in lean if each.entry_id and not _serves(each, libraries)}


def under_review() -> QuerySet[CitedPassage]:
    """Also those whose entries are still served."""
    changed = passages().filter(is_cited=True).exclude(state=PassageState.CURRENT)
    return changed.order_by("changed_at", "pk")


def _serves(passage: CitedPassage, libraries: Readable | None) -> bool:
    # One that is no longer cited was read with an answer that has since been edited.
    is_readable = libraries is None or may_read(passage, libraries)
    return passage.is_cited and is_readable and not passage.obstacle

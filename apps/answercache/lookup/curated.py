"""What staff have written near a question: FAQ entries here, and canonical ones by a signal."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice, zip_longest
from typing import cast
from uuid import UUID

from apps.answercache import signals
from apps.answercache.citing.selectors import Sources, sources_for
from apps.answercache.faq import index
from apps.answercache.models import FaqEntry
from apps.core.versions import Versions
from apps.language.citations import move_markers
from apps.language.turns.several import questions_in
from apps.providers.query import Query
from apps.vault.libraries.access import LibrarySources, Readable

NEAREST = 3
# Some may cite what the asker cannot read.
CONSIDERED = 10
_MOST_ENTRIES = 4
_NO_LIBRARIES = Readable()


@dataclass(frozen=True)
class Curated:
    id: UUID
    question: str
    answer: str
    written_at: datetime
    similarity: float
    # The library documents that it cites.
    library_sources: LibrarySources = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.question}\n{self.answer}".encode()).hexdigest()[:16]


def near(
    query: Query, versions: Versions, domain: str, *, libraries: Readable = _NO_LIBRARIES
) -> list[Curated]:
    """Nearest first. Of several questions in one message, each has its turn."""
    if not (versions.faq or versions.encyclopedia):
        return []
    parts = questions_in(query.text)[:_MOST_ENTRIES]
    queries = [*map(Query, parts), query] if len(parts) > 1 else [query]
    found = (_near(it, versions, domain, libraries) for it in queries)
    in_turn = chain.from_iterable(zip_longest(*found))
    distinct: dict[UUID, Curated] = {}
    for entry in filter(None, in_turn):
        distinct.setdefault(entry.id, entry)
    return list(distinct.values())[:_MOST_ENTRIES]


def readable(found: Iterable[tuple[Curated, Sequence[int]]], libraries: Readable) -> list[Curated]:
    """The nearest that this reader may be served. Each comes with the passages that it cites."""
    nearest_first = sorted(found, key=lambda each: (-each[0].similarity, each[0].id))
    served = (
        replace(entry, answer=_unmarked(entry, sources), library_sources=sources.library_sources)
        for entry, passage_ids in nearest_first
        if (sources := sources_for(passage_ids, libraries))
    )
    return list(islice(served, NEAREST))


def digests(entries: Iterable[Curated]) -> dict[str, str]:
    return {str(entry.id): entry.digest for entry in entries}


def stamp(versions: Versions, library_stamp: int = 0) -> int:
    """It moves with any change to what staff have written, or to a user's libraries."""
    return versions.faq ^ versions.encyclopedia ^ library_stamp


def _unmarked(entry: Curated, sources: Sources) -> str:
    """In a prompt its markers would point at the prompt's own sources."""
    return move_markers(entry.answer, {cited["number"]: None for cited in sources.citations})


def _near(query: Query, versions: Versions, domain: str, libraries: Readable) -> list[Curated]:
    asked = {"query": query, "versions": versions, "domain": domain, "libraries": libraries}
    others = (
        cast(list[Curated], found) for _, found in signals.curated_wanted.send(Curated, **asked)
    )
    found = [*_in_the_faq(query, versions, libraries), *chain.from_iterable(others)]
    return sorted(found, key=lambda entry: -entry.similarity)[:NEAREST]


def _in_the_faq(query: Query, versions: Versions, libraries: Readable) -> list[Curated]:
    nearest = index.load(versions.faq, query.embedder.id).nearest(query, CONSIDERED)
    entries = FaqEntry.objects.served().filter(pk__in=nearest) if nearest else []
    found = [
        (
            Curated(it.pk, it.question_text, it.answer_text, it.last_validated_at, nearest[it.pk]),
            it.passage_ids,
        )
        for it in entries
    ]
    return readable(found, libraries)

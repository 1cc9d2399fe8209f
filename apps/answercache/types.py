"""What the pipeline hands to the cache, and what it gets back."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db import models

from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.providers.query import Query
from apps.vault.libraries.access import LibrarySources, Readable, readable_by


class Tier(models.TextChoices):
    EXACT = "exact"
    CANONICAL = "canonical"
    SIMILAR = "similar"
    DRAFT = "draft"
    COMPUTED = "computed"


@dataclass(frozen=True)
class Key:
    """Everything that decides an answer. Read `versions` before the work starts."""

    user_id: int
    query: Query
    mode: Mode
    fingerprint: str
    versions: Versions
    # The digest of the conversation that a new answer is bound to. Empty for none.
    history: str = ""
    # The digests of the conversations whose answers still hold.
    holds_from: tuple[str, ...] = ("",)
    # For staff's trials, which find an entry whichever libraries it cites.
    reads_every_library: bool = False
    # The user's libraries, if they were read with `versions`.
    readable: Readable | None = field(default=None, compare=False)

    @cached_property
    def libraries(self) -> Readable:
        return readable_by(self.user_id, self.versions) if self.readable is None else self.readable

    @property
    def stored_fingerprint(self) -> str:
        return self._bound_to(self.history)

    @property
    def servable_fingerprints(self) -> list[str]:
        return [self._bound_to(history) for history in self.holds_from]

    def _bound_to(self, history: str) -> str:
        return f"{self.fingerprint}:{history}" if history else self.fingerprint


def unbound(stored_fingerprint: str) -> tuple[str, str]:
    """The fingerprint, and the digest of the conversation that the entry is bound to."""
    fingerprint, _, history = stored_fingerprint.partition(":")
    return fingerprint, history


@dataclass(frozen=True)
class LibraryBasis:
    """What the libraries had to do with an answer."""

    # Of `Readable`, from before they were searched.
    stamp: int = 0
    # Of the passages that bore on the question. Empty for none, and None if it was not for them.
    digest: str | None = ""
    # Also those behind earlier answers and staff's entries that the model was shown.
    sources: LibrarySources = field(default_factory=dict)


@dataclass(frozen=True)
class Options:
    include_global: bool = True
    include_own: bool = True
    max_age: timedelta | None = None
    min_confidence: float | None = None
    include_rewordings: bool = True


@dataclass(frozen=True)
class Hit:
    """An FAQ or user's entry, an article of the encyclopedia, or a user's draft, which is both."""

    entry_id: UUID | None
    answer: str
    citations: list[dict[str, Any]]
    is_global: bool
    is_exact: bool
    similarity: float
    confidence: float
    searched_vault: bool
    source_document_ids: list[UUID]
    tokens_saved: int
    is_alias: bool = False
    article_id: UUID | None = None
    tier: Tier = Tier.EXACT
    # The entry's own, which need not be the one that was asked.
    question: str = ""
    quoted: bool = False
    uncited: bool = False
    needs_review: bool = False
    # The user picked it, so it says nothing of the matcher.
    is_chosen: bool = False
    # The entries that answered a message's further questions. `answer` holds theirs too.
    companions: tuple["Hit", ...] = ()
    library_sources: LibrarySources = field(default_factory=dict)

    @property
    def entries(self) -> list[dict[str, str | None]]:
        """What served it. A user's own question is left out: its conversation may be deleted."""
        return [
            {
                "id": str(hit.article_id or hit.entry_id),
                "question": hit.question if hit.is_global else None,
            }
            for hit in (self, *self.companions)
        ]

    @property
    def is_curated(self) -> bool:
        return self.is_global and not self.needs_review

    @property
    def was_similar(self) -> bool:
        """An alias is found by its hash, but it is another wording all the same."""
        return not self.is_chosen and (self.is_alias or not self.is_exact)


@dataclass(frozen=True)
class Stored:
    """`reason` says why nothing was stored, and is empty otherwise."""

    entry_id: UUID | None
    reason: str = ""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from apps.answercache.lookup.curated import Curated
from apps.answercache.types import Hit, LibraryBasis, Tier
from apps.chat.models import KnowledgeSource
from apps.chat.writing.parts import Basis
from apps.encyclopedia.integrity import Integrity, Material
from apps.escalation.models import Offer
from apps.providers.types import Stop


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What the user is told, and where it came from."""

    text: str = ""
    citations: Sequence[dict[str, Any]] = ()
    source: KnowledgeSource = KnowledgeSource.REASONING
    # Every document whose title, summary or text went into it.
    source_ids: frozenset[UUID] = frozenset()
    library: LibraryBasis = field(default_factory=LibraryBasis)
    # False for an acknowledgement or a list of documents.
    is_an_answer: bool = True
    # Nothing could answer it, and the user is told so.
    is_unanswered: bool = False
    quoted: bool = False
    uncited: bool = False
    needs_review: bool = False

    # What Layer 1 gave, and the entries that it came from or went into.
    hit: Hit | None = None
    cache_entry_id: UUID | None = None
    encyclopedia_entry_id: UUID | None = None
    # After a miss: the FAQ entries that may be meant, and what staff have written near it.
    suggestions: Sequence[dict[str, str]] = ()
    curated: Sequence[Curated] = ()

    # What Layer 2 saw.
    relevant_documents: int = 0
    documents_indexing: int = 0
    offer: Offer | None = None
    # As `documents_indexing`, of the libraries.
    shared_indexing: int = 0

    # How it was computed.
    searched_now: bool = False
    found_nothing: bool = False
    stop: Stop = Stop.COMPLETE
    # What the model wants the client to run before it can answer.
    tool_calls: Sequence[dict[str, str]] = ()
    is_reusable: bool = False
    # What its prompt and its reading depended on.
    bases: frozenset[Basis] = frozenset()
    integrity: Integrity | None = None
    # Set while the verifier may yet raise that score.
    unchecked: Material | None = None

    @property
    def tier(self) -> Tier:
        return self.hit.tier if self.hit else Tier.COMPUTED

    @property
    def is_from_vault(self) -> bool:
        return self.hit.searched_vault if self.hit else self.searched_now

    @property
    def is_private(self) -> bool:
        # A library's answer is scored against its passages, whatever FAQ entries were near.
        shared = {Basis.KEY, Basis.LIBRARY, *([Basis.CURATED] if self.citations else [])}
        return bool(self.source_ids or self.bases - shared)

    @property
    def missed_documents(self) -> bool:
        return self.searched_now and self.documents_indexing > 0

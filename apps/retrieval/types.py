from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from uuid import UUID

from apps.language.citations import HEADING_SEPARATOR, Source


class Method(StrEnum):
    HYBRID = "hybrid"
    VECTOR = "vector"
    TEXT = "text"


@dataclass(frozen=True)
class Scope:
    """What may be read: a user's vault and some libraries, or some of their documents."""

    # None for the libraries alone.
    user_id: int | None
    document_ids: tuple[UUID, ...] | None = None
    # We proposed these documents, so the user has not vouched that they hold the answer.
    is_offered: bool = False
    # Of the libraries.
    holder_ids: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        user_id: int | None,
        document_ids: Iterable[UUID | str] | None,
        holder_ids: Iterable[int] = (),
    ) -> "Scope":
        """Choosing no documents means all of them."""
        chosen = tuple(UUID(str(each)) for each in document_ids or ()) or None
        return cls(user_id, chosen, holder_ids=tuple(holder_ids))

    @property
    def owner_ids(self) -> list[int]:
        return [*([] if self.user_id is None else [self.user_id]), *self.holder_ids]

    @property
    def is_limited(self) -> bool:
        return self.document_ids is not None

    @property
    def is_chosen(self) -> bool:
        return self.is_limited and not self.is_offered

    def includes(self, document_id: UUID) -> bool:
        return self.document_ids is None or document_id in self.document_ids

    def narrowed(self, document_ids: Iterable[UUID]) -> "Scope":
        kept = tuple(filter(self.includes, document_ids))
        return Scope(self.user_id, kept, holder_ids=self.holder_ids)


@dataclass(frozen=True)
class Passage:
    chunk_id: int
    document_id: UUID
    title: str
    page: int | None
    text: str
    heading: str = ""
    path: str = ""
    # Its name. Empty for the user's own vault.
    library: str = ""
    score: float = 0.0
    # See `Scale.strength`. None if either side has no vector of the current embedder.
    closeness: float | None = None
    # Reached by the second hop, so it can matter while sharing no word with the question.
    is_second_hop: bool = False

    @property
    def section(self) -> str:
        """Its innermost heading."""
        return self.heading.rpartition(HEADING_SEPARATOR)[2].rstrip(":.")

    def as_source(self, number: int, *, cited: bool) -> Source:
        return Source(
            number=number,
            document_id=self.document_id,
            title=self.title,
            page=self.page,
            excerpt=self.text,
            score=round(self.score, 4),
            cited=cited,
            chunk_id=self.chunk_id,
            heading=self.heading,
            path=self.path,
            library=self.library,
        )


@dataclass(frozen=True)
class Quote:
    """A sentence, list item or table row."""

    passage: Passage
    start: int
    end: int
    score: float = 0.0
    closeness: float | None = None

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


@dataclass(frozen=True)
class Findings:
    """What searching turned up for one question. Both lists are best first."""

    passages: list[Passage] = field(default_factory=list)
    # Empty if the passages do not bear on the question.
    quotes: list[Quote] = field(default_factory=list)
    confidence: float = 0.0
    searches: int = 1
    # Relevant passages that there was no room to read.
    unread: int = 0
    # A document is outlined in its own order, and nothing in it is beside the point.
    is_overview: bool = False
    # The share of the question's terms that the best quote's passage holds by itself.
    coverage: float = 0.0


@dataclass(frozen=True)
class Turn:
    """An earlier question of the conversation, and what its answer cited."""

    question: str
    chunk_ids: list[int]
    document_ids: list[UUID]


@dataclass(frozen=True)
class Research:
    summary: str
    # The cited ones come first.
    sources: list[Source] = field(default_factory=list)
    found: bool = False
    is_quoted: bool = False
    # False if a limit stopped the agent, or the embedder was down, so a new run may do better.
    is_complete: bool = True
    stop_reason: str = "answered"
    confidence: float = 0.0
    chunks_analyzed: int = 0
    tokens_used: int = 0
    steps: int = 0
    # Relevant passages that the budget dropped.
    left_out: int = 0
    # Every document whose title or text reached a prompt or the summary.
    document_ids: list[UUID] = field(default_factory=list)

    @property
    def cited(self) -> list[Source]:
        return [source for source in self.sources if source.cited]

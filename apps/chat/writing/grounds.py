"""The passages that an answer is written from: the vault's first, and then the libraries'."""

from dataclasses import dataclass

from apps.language.citations import Source
from apps.retrieval.research.libraries import Consulted, sources_of
from apps.retrieval.types import Research
from apps.vault.libraries.access import LibrarySources


@dataclass(frozen=True)
class Grounds:
    own: Research | None = None
    shared: Research | None = None
    # The libraries' passages may be beside the point, so an answer need not cite them.
    may_pass_over: bool = False

    @classmethod
    def of(
        cls, research: Research | None, consulted: Consulted | None, *, for_model: bool
    ) -> "Grounds":
        own = research if research and research.found else None
        if not consulted:
            return cls(own)
        first = len(own.cited) + 1 if own else 1
        shared = consulted.report(for_model=for_model, first_number=first)
        return cls(own, shared, may_pass_over=not consulted.must_be_cited)

    def __bool__(self) -> bool:
        return bool(self._parts)

    @property
    def summary(self) -> str:
        return "\n".join(part.summary for part in self._parts)

    @property
    def cited(self) -> list[Source]:
        return [source for part in self._parts for source in part.cited]

    @property
    def is_complete(self) -> bool:
        return all(part.is_complete for part in self._parts)

    @property
    def library_sources(self) -> LibrarySources:
        return sources_of(self.shared) if self.shared else {}

    @property
    def _parts(self) -> list[Research]:
        return [part for part in (self.own, self.shared) if part]

"""What the shared libraries say on a question. It is the fixed plan alone, and calls no model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings

from apps.providers.query import Query
from apps.retrieval.research import reports
from apps.retrieval.research.plan import Planner
from apps.retrieval.types import Findings, Research, Scope
from apps.vault.libraries.access import LibrarySources, Readable


@dataclass(frozen=True)
class Consulted:
    findings: Findings = field(default_factory=Findings)

    def __bool__(self) -> bool:
        return bool(self.findings.quotes)

    @property
    def digest(self) -> str:
        """The same for as long as a question finds the same passages. Empty if it finds none."""
        found = sorted((passage.chunk_id, passage.library) for passage in self.findings.passages)
        return hashlib.sha256(repr(found).encode()).hexdigest()[:32] if self else ""

    def report(self, *, for_model: bool, first_number: int = 1) -> Research:
        characters = None if for_model else reports.QUOTED_CHARACTERS
        limit = reports.SizeLimit(settings.LIBRARY_TOKENS, characters)
        return reports.from_quotes(self.findings, limit, for_model=for_model, first=first_number)


def consult(
    libraries: Readable, query: Query, *, follows: str = "", cited: Sequence[UUID] = ()
) -> Consulted:
    """A question that `follows` another and cannot stand alone stays with what that one `cited`."""
    if not libraries:
        return Consulted()
    scope = Scope(None, tuple(cited) or None, is_offered=True, holder_ids=libraries.holder_ids)
    return Consulted(Planner(scope, follows=follows).investigate(query))


def digest_for(*, libraries: Readable, query: Query, **_: Any) -> str:
    return consult(libraries, query).digest


def sources_of(research: Research) -> LibrarySources:
    return {str(source.document_id): source.chunk_id for source in research.cited}

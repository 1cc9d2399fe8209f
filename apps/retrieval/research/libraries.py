"""What the shared libraries say on a question. It is the fixed plan alone, and calls no model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings

from apps.inventory.awareness.scan import survey
from apps.language.courtesies import only_greets, only_thanks
from apps.language.keywords import topic_terms
from apps.providers.query import Query
from apps.retrieval.research import relevance, reports
from apps.retrieval.research.plan import DEFAULT_CHUNKS, Planner
from apps.retrieval.research.quoting import rank_sentences
from apps.retrieval.search.hybrid import find
from apps.retrieval.types import Findings, Research, Scope
from apps.vault.libraries.access import LibrarySources, Readable, ReadableLibrary

# Chosen on the handbook's tuning questions. Below it come general questions, and few answers.
_WORTH_A_MODELS_LOOK = 0.4
# Under this confidence, a passage often shares only the question's subject.
_MUST_BE_CITED = 0.5


@dataclass(frozen=True)
class Consulted:
    findings: Findings = field(default_factory=Findings)
    # Otherwise the passages are only near the question: a model may judge them, but none is quoted.
    is_sure: bool = False

    def __bool__(self) -> bool:
        return bool(self.findings.quotes)

    @property
    def must_be_cited(self) -> bool:
        return self.is_sure and self.findings.confidence >= _MUST_BE_CITED

    @property
    def digest(self) -> str:
        """The same for as long as a question finds the same passages. Empty if it finds none."""
        found = sorted((passage.chunk_id, passage.library) for passage in self.findings.passages)
        return hashlib.sha256(repr([found, self.is_sure]).encode()).hexdigest()[:32] if self else ""

    def report(self, *, for_model: bool, first_number: int = 1) -> Research | None:
        if not (self and (for_model or self.is_sure)):
            return None
        characters = None if for_model else reports.QUOTED_CHARACTERS
        limit = reports.SizeLimit(settings.LIBRARY_TOKENS, characters)
        made = reports.from_quotes(self.findings, limit, for_model=for_model, first=first_number)
        return made if made.found else None


def consult(libraries: Readable, query: Query) -> Consulted:
    if not libraries or _asks_nothing(query):
        return Consulted()
    related = [pk for library in libraries.libraries for pk in _related(library, query)]
    if related and (findings := Planner(_among(libraries, related)).investigate(query)).quotes:
        return Consulted(findings, is_sure=True)
    near = find(Scope(None, holder_ids=libraries.holder_ids), query, DEFAULT_CHUNKS)
    closeness = max((passage.closeness or 0.0 for passage in near.passages), default=0.0)
    if not (related or closeness >= _WORTH_A_MODELS_LOOK):
        return Consulted()
    return Consulted(Findings(near.passages, rank_sentences(query, near.passages, near.weights)))


def follow_up(
    libraries: Readable, query: Query, *, follows: str, cited: Sequence[UUID]
) -> Consulted:
    """A question that cannot stand alone, read beside the one that it `follows` and its sources."""
    alone = consult(libraries, query)
    if not (libraries and cited) or _asks_nothing(query):
        return alone
    # "What about shipping?" may turn to another document.
    turned_to = [passage.document_id for passage in alone.findings.passages[:1] if alone.is_sure]
    findings = Planner(_among(libraries, [*cited, *turned_to]), follows=follows).investigate(query)
    if not findings.quotes:
        return alone
    # Search finds a nearest sentence for "And toasters?" too.
    asked = topic_terms(query.text)
    is_mentioned = bool(asked & relevance.terms_of(findings.quotes[0].passage))
    return Consulted(findings, is_sure=not asked or is_mentioned or alone.is_sure)


def digest_for(*, libraries: Readable, query: Query, **_: Any) -> str:
    return consult(libraries, query).digest


def sources_of(research: Research) -> LibrarySources:
    return {str(source.document_id): source.chunk_id for source in research.cited}


def _asks_nothing(query: Query) -> bool:
    return only_thanks(query.text) or only_greets(query.text)


def _among(libraries: Readable, document_ids: Sequence[UUID]) -> Scope:
    chosen = tuple(dict.fromkeys(document_ids))
    return Scope(None, chosen, is_offered=True, holder_ids=libraries.holder_ids)


def _related(library: ReadableLibrary, query: Query) -> list[UUID]:
    """Those that a vault would offer."""
    found = survey(user_id=library.holder_id, query=query, versions=library.versions)
    return [document.id for document in found.mentioned + (found.relevant or found.related)]

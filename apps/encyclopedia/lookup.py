"""The canonical and the draft tier of Layer 1."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef

from apps.answercache import judge
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.matching.volatility import is_time_relative
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.encyclopedia import own_drafts, shared_index
from apps.encyclopedia.models import Entry, Report, Status
from apps.encyclopedia.topics import fold_domain
from apps.providers.query import Query
from apps.providers.run import Run

_EVERYTHING = Options()


@dataclass(frozen=True)
class Found:
    entry_id: UUID
    answer: str
    citations: list[dict[str, Any]]
    similarity: float
    is_exact: bool
    integrity: float
    needs_review: bool
    searched_vault: bool
    source_document_ids: list[UUID]
    is_shared: bool


def find_canonical(
    *, key: Key, domain: str | None, run: Run, now: datetime, options: Options = _EVERYTHING
) -> Found | None:
    search = _Search(key, fold_domain(domain), options, run, now)
    return search.shared(Status.CANONICAL)


def find_draft(
    *, key: Key, domain: str | None, run: Run, now: datetime, options: Options = _EVERYTHING
) -> Found | None:
    """The user's own draft, or else one that staff have shared."""
    search = _Search(key, fold_domain(domain), options, run, now)
    return search.own() or search.shared(Status.DRAFT)


@dataclass(frozen=True)
class _Search:
    key: Key
    domain: str
    options: Options
    run: Run
    now: datetime

    def shared(self, status: Status) -> Found | None:
        entries = [entry for entry in self._shared_candidates(status) if self._qualifies(entry)]
        verdicts = [(entry, self._verdict(entry)) for entry in entries]
        sure = next((entry for entry, verdict in verdicts if verdict is Verdict.SAME), None)
        unsure = next((entry for entry, verdict in verdicts if verdict is Verdict.UNSURE), None)
        entry = sure or (unsure if unsure and self._judge_confirms(unsure) else None)
        return self._found(entry) if entry else None

    def own(self) -> Found | None:
        """Only sure matches: the judge has already seen this pair in the user's cache."""
        if not self.options.include_own:
            return None
        for draft in own_drafts.candidates(self.key, self.domain, self.now):
            is_match = self._qualifies(draft) and self._verdict(draft) is Verdict.SAME
            if is_match and own_drafts.still_stands(draft, _question_of(draft), self.run, self.now):
                return self._found(draft)
        return None

    def _shared_candidates(self, status: Status) -> list[Entry]:
        if not (ids := self._shared_ids(status)):
            return []
        reports = Report.objects.filter(user_id=self.key.user_id, resolved_at=None)
        entries = Entry.objects.filter(is_shared=True, status=status, domain=self.domain)
        found = entries.exclude(Exists(reports.filter(entry=OuterRef("pk")))).in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]

    def _shared_ids(self, status: Status) -> list[UUID]:
        version, query = self.key.versions.encyclopedia, self.key.query
        if not (version and self.options.include_global):
            return []
        shelf = shared_index.shelves(version, query.embedder.id).get((status, self.domain))
        if shelf and query.hash in shelf.by_hash:
            return [shelf.by_hash[query.hash]]
        return shelf.nearest(query) if shelf and self.key.mode != Mode.COUNCIL else []

    def _qualifies(self, entry: Entry) -> bool:
        max_age, least = self.options.max_age, self.options.min_confidence
        is_young = max_age is None or max(self.now, entry.updated_at) - entry.updated_at < max_age
        is_sound = least is None or _integrity(entry) >= least
        is_deep = entry.mode in Mode(self.key.mode).and_deeper
        passes_gate = is_deep and _integrity(entry) >= settings.DRAFT_SERVE_GATE
        return is_young and is_sound and (entry.status == Status.CANONICAL or passes_gate)

    def _verdict(self, entry: Entry) -> Verdict:
        asked = self.key.query
        if entry.question_hash == asked.hash:
            if entry.embedding is not None and entry.question == asked.text:
                asked.adopt(entry.embedding, entry.embedder)
            return Verdict.SAME
        if is_time_relative(asked.text) and not is_time_relative(entry.question):
            return Verdict.DIFFERENT
        return pairs.compare(_question_of(entry), asked).verdict

    def _judge_confirms(self, entry: Entry) -> bool:
        texts = {"cached_question": entry.question, "cached_answer": entry.answer}
        if not judge.confirms(**texts, asked=self.key.query, run=self.run):
            return False
        # Staff may have changed the entry while the judge was reading it.
        return Entry.objects.filter(pk=entry.pk, version=entry.version).exists()

    def _found(self, entry: Entry) -> Found:
        is_exact = entry.question_hash == self.key.query.hash
        sources = [] if entry.is_shared else entry.source_documents.values_list("pk", flat=True)
        return Found(
            entry_id=entry.pk,
            answer=entry.answer,
            citations=entry.citations,
            similarity=1.0 if is_exact else _cosine(_question_of(entry), self.key.query),
            is_exact=is_exact,
            integrity=_integrity(entry),
            needs_review=entry.status == Status.DRAFT,
            searched_vault=entry.searched_vault,
            source_document_ids=list(sources),
            is_shared=entry.is_shared,
        )


def _question_of(entry: Entry) -> Query:
    return Query(entry.question).adopt(entry.embedding, entry.embedder)


def _cosine(one: Query, other: Query) -> float:
    if one.vector is None or other.vector is None:
        return 0.0
    return min(1.0, float(one.vector @ other.vector))


def _integrity(entry: Entry) -> float:
    """Staff vouch for what they wrote or approved."""
    return 1.0 if entry.integrity is None or entry.status == Status.CANONICAL else entry.integrity

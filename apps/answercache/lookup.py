"""Finds a cached answer. Nothing here counts a hit; `usage.record_hit` does."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from apps.answercache import candidates, faq_index, near_misses
from apps.answercache.admission import Admission
from apps.answercache.candidates import Candidate, Entry
from apps.answercache.faq_index import FaqMatch
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.matching.volatility import is_time_relative
from apps.answercache.models import PhrasingKind
from apps.answercache.types import Hit, Key, Options
from apps.core.modes import Mode
from apps.core.text import estimate_tokens
from apps.providers import health
from apps.providers.query import Query
from apps.providers.run import Run

_JUDGE_CALLS = 2


@dataclass(frozen=True)
class _Similar:
    entry: Entry
    similarity: float
    verdict: Verdict


def find_exact(*, key: Key, options: Options, run: Run, now: datetime) -> Hit | None:
    found = candidates.by_hash(key)
    for candidate in found:
        if candidate.vector is not None:
            key.query.adopt(candidate.vector, candidate.embedder_id)
    admission = Admission(key, options, run, now, judge_calls_left=1)
    for candidate in in_exact_order(found, key.mode):
        entry, is_alias = candidate.entry, candidate.kind == PhrasingKind.ALIAS
        question = Query(entry.question) if is_alias else key.query
        if admission.is_current(entry, question) and admission.is_still_valid(entry):
            return _hit(entry, admission, candidate.similarity, is_exact=True, is_alias=is_alias)
    return None


def find_similar(*, key: Key, options: Options, run: Run, now: datetime) -> Hit | None:
    """The nearest sure match, or failing that the nearest unsure one that the judge approves."""
    if health.embedder_problem():
        return None
    admission = Admission(key, options, run, now, judge_calls_left=_JUDGE_CALLS)
    index = faq_index.load(key.versions.faq, key.query.embedder.id)
    wants_faq = options.include_global and key.mode != Mode.COUNCIL
    faq_matches = index.match(key.query) if wants_faq else []
    unsure: dict[UUID, _Similar] = {}
    for similar in _nearest_first(admission, faq_matches, index.strictness):
        if similar.verdict is Verdict.UNSURE:
            unsure.setdefault(similar.entry.id, similar)
        elif admission.is_still_valid(similar.entry):
            return _hit(similar.entry, admission, similar.similarity)
    for similar in unsure.values():
        if admission.is_approved(similar.entry, alias_at=similar.similarity):
            return _hit(similar.entry, admission, similar.similarity)
    near_misses.note(key=key, matches=faq_matches, now=now)
    return None


def in_exact_order(found: list[Candidate], mode: Mode) -> list[Candidate]:
    """Global before own, an entry's question before a phrasing, and aliases last."""

    def those(kind: PhrasingKind, *, is_global: bool) -> list[Candidate]:
        return [each for each in found if each.kind == kind and each.entry.is_global == is_global]

    phrasings = those(PhrasingKind.STAFF, is_global=True)
    return [
        *those(PhrasingKind.QUESTION, is_global=True),
        # A phrasing that staff gave to two entries points at neither.
        *(phrasings if len(phrasings) == 1 else []),
        *those(PhrasingKind.QUESTION, is_global=False)[:1],
        *([] if mode == Mode.COUNCIL else those(PhrasingKind.ALIAS, is_global=True)),
        *those(PhrasingKind.ALIAS, is_global=False),
    ]


def _nearest_first(
    admission: Admission, faq_matches: list[FaqMatch], strictness: float
) -> Iterator[_Similar]:
    """Lazy, since the pair matcher is the dear step and the nearest entry usually decides."""
    possible = [match for match in faq_matches if match.verdict is not Verdict.DIFFERENT]
    found: list[FaqMatch | Candidate] = [*possible, *_own_candidates(admission)]
    for each in sorted(found, key=lambda each: -each.similarity):
        if isinstance(each, FaqMatch):
            entry = candidates.global_by_id(admission.key, each.entry_id)
            if entry and admission.is_current(entry, admission.key.query):
                yield _Similar(entry, each.similarity, each.verdict)
        else:
            match = pairs.compare(each.wording, admission.key.query, strictness=strictness)
            admission.run.note("match", verdict=match.verdict, similarity=round(each.similarity, 3))
            is_possible = match.verdict is not Verdict.DIFFERENT
            if is_possible and admission.is_current(each.entry, each.wording):
                yield _Similar(each.entry, each.similarity, match.verdict)


def _own_candidates(admission: Admission) -> list[Candidate]:
    query = admission.key.query
    if not admission.options.include_own or is_time_relative(query.text):
        return []
    floor = pairs.candidate_floor(query.embedder.id)
    return candidates.own_by_vector(admission.key, floor=floor, now=admission.now)


def _hit(
    entry: Entry,
    admission: Admission,
    similarity: float,
    *,
    is_exact: bool = False,
    is_alias: bool = False,
) -> Hit:
    return Hit(
        entry_id=entry.id,
        answer=entry.answer,
        citations=entry.citations,
        is_global=entry.is_global,
        is_exact=is_exact,
        is_alias=is_alias,
        similarity=round(min(1.0, similarity), 4),
        confidence=admission.confidence_in(entry),
        searched_vault=entry.searched_vault,
        source_document_ids=entry.source_document_ids,
        tokens_saved=entry.tokens or estimate_tokens(entry.question + entry.answer),
    )

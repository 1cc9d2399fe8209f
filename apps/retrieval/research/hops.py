"""The second hop: what the best passages point at, though the question does not name it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from apps.language.own_documents import titles
from apps.language.terms import terms
from apps.providers.query import Query
from apps.retrieval.research import relevance
from apps.retrieval.research.quoting import quotes_in
from apps.retrieval.search import passages
from apps.retrieval.search.hybrid import Results, find
from apps.retrieval.types import Method, Passage, Scope

_LEADS = 2
_MOST_LINKED = 30
_MOST_BRIDGED = 2
# What a document gains, as a share of the score of the passage that points at it.
_NAMED_BY_QUESTION = 0.3
_NAMED_BY_LEAD = 0.5
_SHARES_A_NAME = 0.45
_COVERS_THE_REST = 0.5
# With this much of the question unanswered by the best passage, a link is worth quoting.
_OPEN_SHARE = 0.25

_NAME = re.compile(r"\b[A-Z][\w'-]+(?: [A-Z][\w'-]+)+|\b[A-Z]+-\d[\w-]*")


def follow_leads(scope: Scope, query: Query, first: Results) -> list[Passage]:
    """The best passage, then the others and the linked documents' by what they add to it."""
    best = first.passages[0]
    answered = relevance.terms_of(best)
    missing = {term: weight for term, weight in first.weights.items() if term not in answered}
    gains = _bridged(scope, best, first.weights, missing) | _named(scope, query, first.passages)
    gains.pop(best.document_id, None)
    linked = find(scope.narrowed(gains), query, _MOST_LINKED).passages if gains else []
    others = {p.chunk_id: p for p in [*first.passages, *linked] if p.chunk_id != best.chunk_id}
    # Passages come best first, so only a linked document's best one takes its gain.
    rescored = [_rescored(p, gains.pop(p.document_id, 0.0), missing) for p in others.values()]
    rescored.sort(key=lambda passage: -passage.score)
    return [best, *(replace(p, score=min(p.score, best.score)) for p in rescored)]


def _rescored(passage: Passage, gain: float, missing: Mapping[str, float]) -> Passage:
    covered = relevance.coverage(relevance.terms_of(passage), missing)
    is_needed = gain > 0 and sum(missing.values()) >= _OPEN_SHARE
    score = passage.score + gain + _COVERS_THE_REST * covered
    return replace(passage, score=score, is_second_hop=is_needed)


def _named(scope: Scope, query: Query, found: Sequence[Passage]) -> dict[UUID, float]:
    """Documents whose titles occur in the question or in the leading passages."""
    asked = titles.search_names_in(query.text)
    leads = {lead: titles.search_names_in(lead.text) for lead in found[:_LEADS]}
    gains = {}
    every_name = asked.union(*leads.values())
    for key, title in passages.documents_named(scope, every_name, _MOST_LINKED).items():
        name = titles.search_name(title)
        naming = [p.score for p, names in leads.items() if name in names and p.document_id != key]
        gains[key] = _NAMED_BY_LEAD * max(naming, default=0.0)
        gains[key] += _NAMED_BY_QUESTION * found[0].score * (name in asked)
    return gains


def _bridged(
    scope: Scope, lead: Passage, weights: Mapping[str, float], missing: Mapping[str, float]
) -> dict[UUID, float]:
    """Documents that share a new name with the lead's best sentence, for titles that name none."""
    sentences = (quote.text for quote in quotes_in(lead))
    best = max(sentences, key=lambda text: relevance.coverage(terms(text), weights), default="")
    names = [name for name in _NAME.findall(best) if not set(terms(name)) <= weights.keys()]
    if not names or not missing:
        return {}
    found = find(scope, Query(" ".join([*names, *missing])), _MOST_LINKED, Method.TEXT).passages
    others = [p for p in found if p.document_id != lead.document_id]
    sharing = [p for p in others if any(name in p.text for name in names)]
    return {p.document_id: _SHARES_A_NAME * lead.score for p in sharing[:_MOST_BRIDGED]}

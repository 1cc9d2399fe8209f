"""The fixed plan: read the request, search, follow the leads, and pick out the sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from apps.inventory.awareness.scan import is_near_in_meaning
from apps.language.keywords import topic_terms
from apps.language.own_documents.subject import Request, read_request
from apps.providers.query import Query
from apps.retrieval.research import outlines, relevance
from apps.retrieval.research.hops import follow_leads
from apps.retrieval.research.quoting import rank_sentences
from apps.retrieval.search import passages
from apps.retrieval.search.hybrid import Results, find, reworded
from apps.retrieval.types import Findings, Method, Passage, Quote, Scope, Turn

DEFAULT_CHUNKS = 8
_CANDIDATES = 20
# A passage that scores less than this share of the best is not about the question.
_RELEVANT_SHARE = 0.45
# The scan may have found its near passage outside the scope.
_LEAST_CLOSENESS = 0.4
# The documents are the right ones, but nothing shows that they answer.
_FOLLOW_UP_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Planner:
    scope: Scope
    max_chunks: int = DEFAULT_CHUNKS
    history: Sequence[Turn] = ()
    # The question that this one follows up, and whose subject it leaves unsaid.
    follows: str = ""

    def investigate(self, query: Query) -> Findings:
        request = read_request(query.text)
        has_topic = bool(topic_terms(request.subject))
        if not has_topic and self.history and (request.refers_back or not request.wants_overview):
            return self._more_on(self.history[-1])
        if self.follows and self.scope.is_limited and not request.wants_overview:
            return self._follow_up(reworded(query, request.subject or query.text))
        is_open = not has_topic and (self.scope.is_chosen or request.names_vault)
        if (request.wants_overview or is_open) and (meant := self._documents_meant(request)):
            return outlines.outline(self.scope, meant, self.max_chunks)
        subject = reworded(query, request.subject or query.text)
        findings = self.look_up(subject, is_personal=request.is_personal, follows_leads=True)
        if not findings.quotes and request.refers_back and self.history:
            return self._within(self.history[-1]).look_up(subject)
        return findings

    def look_up(
        self,
        query: Query,
        *,
        method: Method = Method.HYBRID,
        is_personal: bool = False,
        follows_leads: bool = False,
    ) -> Findings:
        results = find(self.scope, query, max(_CANDIDATES, self.max_chunks), method)
        if not results.passages:
            return Findings()
        if follows_leads:
            results = replace(results, passages=follow_leads(self.scope, query, results))
        findings = self._read(query, results, is_personal=is_personal)
        return replace(findings, searches=2 if follows_leads else 1)

    def _follow_up(self, query: Query) -> Findings:
        """The earlier question picks the section, and this one the sentence."""
        together = Query(f"{query.text} {read_request(self.follows).subject}")
        results = find(self.scope, together, self.max_chunks)
        alone = find(self.scope, query, _CANDIDATES)
        if len(topic_terms(query.text)) > 1 and not self._is_answered(query, alone):
            return Findings(results.passages)
        own = {passage.chunk_id: passage.score for passage in alone.passages}
        read = [replace(p, score=(p.score + own.get(p.chunk_id, 0)) / 2) for p in results.passages]
        read.sort(key=lambda passage: -passage.score)
        quotes = rank_sentences(query, read, alone.weights)
        return Findings(read, quotes, _FOLLOW_UP_CONFIDENCE if quotes else 0, searches=2)

    def _is_answered(self, query: Query, results: Results) -> bool:
        vouched = replace(self, scope=replace(self.scope, is_offered=False))
        return bool(results.passages and vouched._read(query, results, is_personal=True).quotes)

    def _documents_meant(self, request: Request) -> list[UUID]:
        titled = outlines.documents_meant(self.scope, request.subject, self.max_chunks)
        if titled or not request.is_personal:
            return titled
        return outlines.documents_like(self.scope, request.subject)

    def _more_on(self, turn: Turn) -> Findings:
        """More on an earlier question: what its documents say that has not been read yet."""
        seen = {chunk_id for earlier in self.history for chunk_id in earlier.chunk_ids}
        subjects = (read_request(earlier.question).subject for earlier in reversed(self.history))
        question = Query(next(filter(topic_terms, subjects), turn.question))
        nearby = find(self._within(turn).scope, question, len(seen) + self.max_chunks).passages
        unseen = [passage for passage in nearby if passage.chunk_id not in seen]
        more = unseen or passages.load(self.scope, turn.chunk_ids)
        return outlines.as_outline(more[: min(self.max_chunks, 3)])

    def _within(self, turn: Turn) -> "Planner":
        return replace(self, scope=self.scope.narrowed(turn.document_ids))

    def _read(self, query: Query, results: Results, *, is_personal: bool) -> Findings:
        floor = _RELEVANT_SHARE * results.passages[0].score
        relevant = [passage for passage in results.passages if passage.score >= floor]
        read = relevant[: self.max_chunks]
        quotes = rank_sentences(query, read, results.weights)
        strength = _best_strength(query, quotes, results.weights)
        bar = relevance.bar(
            results.chunk_count, is_personal=is_personal, is_chosen=self.scope.is_chosen
        )
        if strength < bar and not (strength and self._is_near_in_meaning(query, read)):
            return Findings(read)
        unread = len(relevant) - len(read)
        covered = relevance.coverage(relevance.terms_of(quotes[0].passage), results.weights)
        confidence = relevance.confidence(strength)
        return Findings(read, quotes, confidence, unread=unread, coverage=covered)

    def _is_near_in_meaning(self, query: Query, read: Sequence[Passage]) -> bool:
        nearest = max(passage.closeness or 0.0 for passage in read)
        if nearest < _LEAST_CLOSENESS:
            return False
        return any(is_near_in_meaning(user_id=pk, query=query) for pk in self.scope.owner_ids)


def _best_strength(query: Query, quotes: Sequence[Quote], weights: Mapping[str, float]) -> float:
    held = {p: relevance.terms_of(p) for p in {quote.passage for quote in quotes}}
    if relevance.lacks_the_code(query.text, held):
        return 0.0
    covered = {passage: relevance.coverage(words, weights) for passage, words in held.items()}
    strengths = [
        relevance.strength(covered[quote.passage], quote.closeness, quote.passage.closeness)
        for quote in quotes
        if quote.closeness is not None
    ]
    return max(strengths or covered.values(), default=0.0)

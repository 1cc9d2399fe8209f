"""The one gate to a vault's text. The agent goes first; the fixed plan is there if it fails."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from uuid import UUID

from django.conf import settings

from apps.core.text import estimate_tokens
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.types import ChatModel
from apps.retrieval.agent.budget import Budget, Limit
from apps.retrieval.agent.ledger import Ledger
from apps.retrieval.agent.loop import Agent, Conclusion
from apps.retrieval.research import memory, outlines, reports
from apps.retrieval.research.plan import DEFAULT_CHUNKS, Planner
from apps.retrieval.research.reports import SizeLimit
from apps.retrieval.search import passages
from apps.retrieval.types import Findings, Research, Scope

MAX_RESPONSE_TOKENS = 1500
MAX_CHUNKS = 100

_AGENT_CHUNKS = 30
_QUOTED_TOKENS_FOR_A_MODEL = 600
# Most questions that take two hops, or use other words than the document, fall short of this.
_PLAIN_COVERAGE = 0.75
_QUOTED_TOKENS_WHEN_PLAIN = 400
_REASONS = {
    Limit.STEPS: "it reached its limit of steps",
    Limit.TOKENS: "it reached its limit of tokens",
    Limit.TIME: "it reached its limit of time",
    Limit.REPEATS: "the model kept repeating a call",
    Limit.NO_CALL: "the model asked for a tool but named none",
}


def research(
    *,
    user_id: int,
    query: Query,
    run: Run,
    document_ids: Iterable[UUID | str] | None = None,
    conversation_id: UUID | None = None,
    max_chunks: int | None = None,
    max_response_tokens: int = MAX_RESPONSE_TOKENS,
    for_model: bool = False,
    may_skip_agent: bool = False,
    within: Iterable[UUID] = (),
    follows: str = "",
    holder_ids: Sequence[int] = (),
    include_vault: bool = True,
) -> Research:
    """`for_model` asks for longer quotes, since a model will write the answer from them.

    With `may_skip_agent`, a question that one passage covers gets its quotes at no model call,
    and for any other the agent starts from what that search found.
    `within` limits the reading to what the user consented to, where they chose no documents.
    `follows` is the earlier question, if this one does not stand alone.
    `holder_ids` adds those libraries to the vault.
    """
    history = memory.recall(user_id, conversation_id)
    owner_id = user_id if include_vault else None
    scope = Scope.of(owner_id, document_ids, holder_ids)
    if not scope.is_limited:
        scope = replace(Scope.of(owner_id, within, holder_ids), is_offered=True)
    planner = Planner(scope, max_chunks or DEFAULT_CHUNKS, history, follows)
    inquiry = _Inquiry(planner, query, run, Ledger(max_chunks or _AGENT_CHUNKS))
    tokens = min(max_response_tokens, MAX_RESPONSE_TOKENS)
    plain = inquiry.quote_if_plain(tokens) if for_model and may_skip_agent else None
    result = plain or inquiry.carry_out(tokens, for_model=for_model)
    if conversation_id and result.found:
        memory.remember(
            user_id=user_id,
            conversation_id=conversation_id,
            question=query.text,
            cited=result.cited,
        )
    run.note("research", reason=result.stop_reason, steps=result.steps, cited=len(result.cited))
    return result


class _Inquiry:
    def __init__(self, planner: Planner, query: Query, run: Run, ledger: Ledger) -> None:
        self._planner = planner
        self._query = query
        self._ledger = ledger
        self._budget = Budget(run)
        self._findings = Findings(searches=0)

    def quote_if_plain(self, tokens: int) -> Research | None:
        findings = self._findings = self._planned
        if findings.coverage < _PLAIN_COVERAGE:
            return None
        size = SizeLimit(min(tokens, _QUOTED_TOKENS_WHEN_PLAIN))
        return self._accounted(reports.from_quotes(findings, size, for_model=True), None)

    def carry_out(self, tokens: int, *, for_model: bool) -> Research:
        conclusion = self._run_agent(tokens)
        notice = _notice(conclusion.limit, tokens)
        tokens -= estimate_tokens(notice)
        result = self._ledger.report(conclusion.text, tokens)
        result = result or self._follow_plan(conclusion, tokens, for_model=for_model)
        return self._accounted(replace(result, summary=result.summary + notice), conclusion.limit)

    def _run_agent(self, tokens: int) -> Conclusion:
        model = research_model()
        if model is None or not passages.newest_documents(self._planner.scope, 1):
            return Conclusion()
        agent = Agent(model, self._planner, self._ledger, self._budget, self._query, tokens)
        agent.start_from(self._findings)
        return agent.run()

    @cached_property
    def _planned(self) -> Findings:
        return self._planner.investigate(self._query)

    def _follow_plan(self, conclusion: Conclusion, tokens: int, *, for_model: bool) -> Research:
        findings = self._planned
        chosen = self._planner.scope.document_ids
        if for_model and chosen and self._planner.scope.is_chosen and not findings.quotes:
            # The user vouched for these documents, so let the model judge them.
            outline = outlines.outline(self._planner.scope, chosen, self._planner.max_chunks)
            findings = replace(outline, confidence=findings.confidence)
        self._findings = findings
        # The model's "not found" stands only if it saw the best that there is.
        if conclusion.reports_gap and all(map(self._ledger.has_shown, findings.passages[:1])):
            return reports.nothing_found(tokens)
        return reports.from_quotes(
            findings, _size_limit(findings, tokens, for_model), for_model=for_model
        )

    def _accounted(self, result: Research, limit: Limit | None) -> Research:
        shown = self._ledger.passages
        reached = [*(s.document_id for s in result.cited), *(p.document_id for p in shown)]
        lacked_vectors = bool(self._findings.passages) and self._query.vector is None
        return replace(
            result,
            is_complete=limit is None and not lacked_vectors,
            stop_reason=limit or result.stop_reason,
            chunks_analyzed=max(len(shown), len(self._findings.passages)),
            tokens_used=self._budget.tokens,
            steps=self._budget.steps or self._findings.searches,
            document_ids=list(dict.fromkeys(reached)),
        )


def research_model() -> ChatModel | None:
    if settings.RESEARCH_MODEL == "none":
        return None
    fast = registry.fast_model() if settings.RESEARCH_MODEL == "fast" else None
    return fast or registry.main_model()


def _size_limit(findings: Findings, tokens: int, for_model: bool) -> SizeLimit:
    if not for_model:
        return SizeLimit(tokens, reports.QUOTED_CHARACTERS)
    return SizeLimit(tokens if findings.is_overview else min(tokens, _QUOTED_TOKENS_FOR_A_MODEL))


def _notice(limit: Limit | None, tokens: int) -> str:
    notice = f"\n(Research stopped early: {_REASONS[limit]}.)" if limit else ""
    return notice if 2 * estimate_tokens(notice) <= tokens else ""

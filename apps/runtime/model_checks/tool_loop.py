"""The research agent, with one made-up passage in place of a vault."""

from typing import Any
from uuid import uuid4

from django.conf import settings

from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.types import ChatModel
from apps.retrieval.agent.budget import Budget
from apps.retrieval.agent.ledger import Ledger
from apps.retrieval.agent.loop import Agent
from apps.retrieval.research.plan import Planner
from apps.retrieval.types import Findings, Passage, Quote, Scope
from apps.runtime.model_checks.finding import Finding, Grade, against, why_calls_failed

_QUESTION = "How much is the deposit for my flat?"
_FACT = "847"
_LEASE = Passage(1, uuid4(), "Lease", None, f"The deposit for the flat is {_FACT} euros.")
_ANSWER_TOKENS = 150


class _OnePassage(Planner):
    def look_up(self, query: Query, **how: Any) -> Findings:
        return self.investigate(query)

    def investigate(self, query: Query) -> Findings:
        return Findings([_LEASE], [Quote(_LEASE, 0, len(_LEASE.text))], confidence=1)


def check(model: ChatModel, run: Run) -> Finding:
    planner, ledger, budget = _OnePassage(Scope(user_id=None)), Ledger(max_chunks=1), Budget(run)
    conclusion = Agent(model, planner, ledger, budget, Query(_QUESTION), _ANSWER_TOKENS).run()
    report = ledger.report(conclusion.text, _ANSWER_TOKENS)
    took = against(run.seconds, "RESEARCH_SECONDS", settings.RESEARCH_SECONDS)
    if report and _FACT in report.summary:
        return Finding(
            Grade.OK, [f"It searched, and cited the fact, in {budget.steps} steps.", took]
        )
    fault = "It did not answer with a citation." if ledger.passages else "It did not search."
    advice = "Research will fall back on quotes. DEPTHAWARE_RESEARCH_MODEL=none saves the attempt."
    return Finding(Grade.FAILED, [fault, *why_calls_failed(run), took, advice])

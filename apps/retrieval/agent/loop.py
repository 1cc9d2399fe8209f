"""The research agent: a model that drives the tools, in a context of its own that only grows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from apps.core import prompts
from apps.core.text import truncate_to_tokens
from apps.providers.query import Query
from apps.providers.types import ChatModel, ChatRequest, Message, ModelError, Reply, Stop, ToolCall
from apps.retrieval.agent.budget import Budget, Limit, cost_of
from apps.retrieval.agent.context import Context
from apps.retrieval.agent.ledger import Ledger
from apps.retrieval.agent.tools import SEARCH_TOKENS, TOOLS, BadCall, Toolbox
from apps.retrieval.research.plan import Planner
from apps.retrieval.types import Findings

_NOT_IN_VAULT = "NOT_FOUND"
_MOST_CALLS_A_STEP = 4
_MOST_WASTED_STEPS = 2
_TOKENS_A_STEP_ADDS = 1500
_LEAST_USEFUL_ROOM = 250
_FIRST_QUERY_TOKENS = 100
# Some servers take only ids of nine letters and digits.
_FIRST_CALL_ID = "search001"


@dataclass(frozen=True)
class Conclusion:
    # Empty if the model gave no whole answer.
    text: str = ""
    limit: Limit | None = None

    @property
    def reports_gap(self) -> bool:
        return self.text.strip().startswith(_NOT_IN_VAULT)


class Agent:
    def __init__(
        self,
        model: ChatModel,
        planner: Planner,
        ledger: Ledger,
        budget: Budget,
        query: Query,
        max_tokens: int,
    ) -> None:
        self._model = model
        self._budget = budget
        self._context = Context(model)
        self._max_tokens = max_tokens
        self._ledger = ledger
        self._toolbox = Toolbox(planner, ledger, budget, query)
        self._system = prompts.render("retrieval/agent", not_found=_NOT_IN_VAULT)
        self._system_tail = prompts.render(
            "retrieval/agent_tail",
            has_history=bool(planner.history),
            has_chosen=planner.scope.is_chosen,
        )
        self._messages = [Message("user", query.text)]
        self._calls_made: set[str] = set()
        self._wasted_steps = 0

    def start_from(self, findings: Findings) -> None:
        """Gives what a search has found already, as the result of the call that would ask for it.

        A model that searches by habit would search again if it came with the question.
        """
        room = min(SEARCH_TOKENS, self._room())
        # So little of a whole document would pass for all of it.
        if findings.is_overview or room < _LEAST_USEFUL_ROOM:
            return
        if shown := self._ledger.show(findings, int(room)):
            query = truncate_to_tokens(self._messages[0].content, _FIRST_QUERY_TOKENS)
            call = ToolCall(_FIRST_CALL_ID, "search_knowledge", {"query": query})
            self._calls_made.add(_signature(call))
            self._messages.append(Message("assistant", "", [call]))
            self._messages.append(Message("tool", shown, tool_call_id=call.id))

    def run(self) -> Conclusion:
        limit = None
        try:
            while not (limit := self._limit()):
                reply = self._ask()
                if not reply.message.tool_calls or reply.stop in {Stop.CUT_OFF, Stop.REFUSED}:
                    return _conclusion(
                        reply, Limit.NO_CALL if reply.stop == Stop.TOOL_USE else None
                    )
                self._messages.append(reply.message)
                self._add_results(reply.message.tool_calls)
            return self._conclude(limit)
        except ModelError as error:
            self._budget.run.note("research_model_failed", code=error.code)
            return Conclusion(
                limit=limit or (Limit.TIME if self._budget.seconds_left <= 0 else None)
            )

    def _limit(self) -> Limit | None:
        if self._wasted_steps >= _MOST_WASTED_STEPS:
            return Limit.REPEATS
        if self._room() < _LEAST_USEFUL_ROOM:
            self._budget.run.note("research_context_full")
            return Limit.TOKENS
        request = self._request()
        return self._budget.limit_before(request, reserved=cost_of(request) + _TOKENS_A_STEP_ADDS)

    def _conclude(self, limit: Limit) -> Conclusion:
        # The tools stay declared: vendors refuse a history that holds calls to undeclared ones.
        self._messages.append(Message("user", prompts.render("retrieval/conclude")))
        if not self._calls_made or not self._budget.affords(self._request()):
            return Conclusion(limit=limit)
        return _conclusion(self._ask(), limit)

    def _ask(self) -> Reply:
        self._budget.run.raise_if_cancelled()
        request = self._request()
        reply = self._budget.call(self._model, request)
        self._context.learn(request, reply)
        return reply

    def _room(self) -> float:
        return self._context.room_after(self._request())

    def _request(self) -> ChatRequest:
        return ChatRequest(
            self._system,
            tuple(self._messages),
            self._max_tokens,
            tools=TOOLS,
            system_tail=self._system_tail,
        )

    def _add_results(self, calls: Sequence[ToolCall]) -> None:
        before = len(self._calls_made)
        for place, call in enumerate(calls):
            self._messages.append(Message("tool", self._result(call, place), tool_call_id=call.id))
        self._wasted_steps += len(self._calls_made) == before

    def _result(self, call: ToolCall, place: int) -> str:
        if place >= _MOST_CALLS_A_STEP or self._budget.seconds_left <= 0:
            return "Error: too many calls at once."
        if (room := self._room()) < _LEAST_USEFUL_ROOM:
            return "Error: there is no room for more results."
        signature = _signature(call)
        if signature in self._calls_made:
            return "Error: you made this call already. Use its result, or try something else."
        self._calls_made.add(signature)
        try:
            result = self._toolbox.run(call, room=room)
        except BadCall as error:
            self._budget.run.note("research_bad_call")
            return f"Error: {error}"
        self._budget.run.note("research_tool", tool=call.name)
        return result


def _signature(call: ToolCall) -> str:
    return json.dumps([call.name, call.arguments], sort_keys=True).casefold()


def _conclusion(reply: Reply, limit: Limit | None) -> Conclusion:
    is_whole = reply.stop == Stop.COMPLETE and not reply.message.tool_calls
    return Conclusion(reply.text if is_whole else "", limit)

"""The agent's five tools. The owner is bound here, and no argument can widen what they read."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

from apps.core import prompts
from apps.core.text import clean
from apps.language.citations import check_citations
from apps.language.keywords import topic_terms
from apps.language.own_documents.subject import read_request
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.types import ChatRequest, Message, ModelError, Stop, Tool, ToolCall
from apps.retrieval.agent.budget import Budget
from apps.retrieval.agent.ledger import Ledger, shown_place
from apps.retrieval.research import outlines
from apps.retrieval.research.plan import Planner
from apps.retrieval.search import passages
from apps.retrieval.types import Findings, Method, Turn

Arguments = dict[str, Any]

SEARCH_TOKENS = 450
_CONTEXT_TOKENS = 1200
_CONTEXT_CHUNKS = 12
_ANSWER_TOKENS = 300
_MOST_QUERIES = 4
_LONGEST_ARGUMENT = 1000
_TEXT = {"type": "string"}
_NOTHING = "Nothing relevant."


def _tool(name: str, description: str, required: str = "", **properties: Any) -> Tool:
    schema = {"type": "object", "properties": properties}
    return Tool(name, description, {**schema, "required": [required]} if required else schema)


# Every step pays for these again, so they are as short as they can be.
TOOLS = (
    _tool(
        "search_knowledge",
        "Find passages.",
        "query",
        query=_TEXT,
        method={**_TEXT, "enum": [method.value for method in Method]},
    ),
    _tool(
        "search_multiple", "Several searches.", "queries", queries={"type": "array", "items": _TEXT}
    ),
    _tool("ask_knowledge", "Answer a multi-step question.", "question", question=_TEXT),
    _tool("chat_with_notebook", "Follow up on earlier questions.", "message", message=_TEXT),
    _tool("build_context", "Read a document, by title or id.", document=_TEXT),
)


class BadCall(Exception):
    """Its message tells the model how to correct the call."""


class Toolbox:
    def __init__(self, planner: Planner, ledger: Ledger, budget: Budget, question: Query) -> None:
        self._planner = planner
        self._ledger = ledger
        self._budget = budget
        self._question = question
        self._is_personal = read_request(question.text).is_personal
        self._room = math.inf
        self._handlers: dict[str, Callable[[Arguments], str]] = {
            "search_knowledge": self._search,
            "search_multiple": self._search_multiple,
            "ask_knowledge": self._ask,
            "chat_with_notebook": self._chat,
            "build_context": self._build_context,
        }

    def run(self, call: ToolCall, *, room: float = math.inf) -> str:
        """`room` is the most tokens that the result may take."""
        self._room = room
        if call.name not in self._handlers:
            raise BadCall(f"No such tool. Use one of: {', '.join(self._handlers)}.")
        if call.arguments is None:
            raise BadCall("The arguments must be a JSON object.")
        return self._handlers[call.name](call.arguments) or _NOTHING

    def _search(self, arguments: Arguments) -> str:
        method = arguments.get("method") or Method.HYBRID
        if method not in list(Method):
            raise BadCall(f"method must be one of: {', '.join(Method)}.")
        return self._look_up(_text(arguments.get("query"), "query"), Method(method), SEARCH_TOKENS)

    def _search_multiple(self, arguments: Arguments) -> str:
        given = arguments.get("queries")
        if not isinstance(given, list) or not 0 < len(given) <= _MOST_QUERIES:
            raise BadCall(f"queries must be a list of 1 to {_MOST_QUERIES} strings.")
        queries = dict.fromkeys(_text(query, "each query") for query in given)
        tokens = min(SEARCH_TOKENS, self._fitting(2 * SEARCH_TOKENS) // len(queries))
        found = (self._look_up(query, Method.HYBRID, tokens) or _NOTHING for query in queries)
        return "\n".join(f"Query {number}:\n{text}" for number, text in enumerate(found, 1))

    def _ask(self, arguments: Arguments) -> str:
        question = _text(arguments.get("question"), "question")
        planner = replace(self._planner, history=())
        return self._answer(question, planner.investigate(self._query(question)), [])

    def _chat(self, arguments: Arguments) -> str:
        message = _text(arguments.get("message"), "message")
        earlier = [turn.question for turn in self._planner.history]
        return self._answer(message, self._planner.investigate(self._query(message)), earlier)

    def _build_context(self, arguments: Arguments) -> str:
        scope, named = self._planner.scope, arguments.get("document")
        if named:
            documents = self._documents(_text(named, "document"))
            if not documents:
                raise BadCall("There is no such document. Search to find its title.")
        else:
            documents = list(passages.newest_documents(scope, _CONTEXT_CHUNKS))
        findings = outlines.outline(scope, documents, _CONTEXT_CHUNKS)
        return self._ledger.show(findings, self._fitting(_CONTEXT_TOKENS))

    def _documents(self, named: str) -> list[UUID]:
        with suppress(ValueError):
            return list(passages.newest_documents(self._planner.scope.narrowed([UUID(named)]), 1))
        return outlines.documents_meant(self._planner.scope, named, _CONTEXT_CHUNKS)

    def _look_up(self, text: str, method: Method, tokens: int) -> str:
        query = self._query(read_request(text).subject or text)
        findings = self._planner.look_up(query, method=method, is_personal=self._is_personal)
        self._remember(text, findings)
        return self._ledger.show(findings, self._fitting(tokens))

    def _answer(self, question: str, findings: Findings, earlier: list[str]) -> str:
        """The fast model's cited answer from the passages, or else the passages themselves."""
        self._remember(question, findings)
        shown = self._ledger.show(findings, self._fitting(SEARCH_TOKENS))
        prompt = prompts.render("retrieval/ask", question=question, earlier=earlier, passages=shown)
        request = ChatRequest("", [Message("user", prompt)], max_tokens=_ANSWER_TOKENS)
        model = registry.fast_model()
        if not shown or model is None or self._budget.limit_before(request):
            return shown
        with suppress(ModelError):
            reply = self._budget.call(model, request)
            answer, cited = check_citations(reply.text, self._ledger.sources)
            if cited and reply.stop == Stop.COMPLETE:
                places = {source.number: shown_place(source) for source in cited}
                return prompts.render("retrieval/answer", answer=answer, sources=places)
        return shown

    def _fitting(self, tokens: int) -> int:
        return int(min(tokens, self._room))

    def _remember(self, question: str, findings: Findings) -> None:
        if findings.quotes and topic_terms(question):
            best = findings.quotes[0].passage
            turn = Turn(question, [best.chunk_id], [best.document_id])
            self._planner = replace(self._planner, history=[*self._planner.history, turn])

    def _query(self, text: str) -> Query:
        return self._question if text == self._question.text else Query(text)


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str) or not clean(value).strip():
        raise BadCall(f"{name} must be a string that is not empty.")
    return clean(value).strip()[:_LONGEST_ARGUMENT]

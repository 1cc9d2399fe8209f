import time
from dataclasses import replace
from enum import StrEnum

from django.conf import settings

from apps.providers.chat.usage import prompt_tokens
from apps.providers.run import Run
from apps.providers.types import ChatModel, ChatRequest, Reply

# Kept back from the time for the final answer.
_LAST_SHARE = 0.25


class Limit(StrEnum):
    STEPS = "step_limit"
    TOKENS = "token_limit"
    TIME = "time_limit"
    REPEATS = "repeated_calls"
    NO_CALL = "missing_tool_call"


class Budget:
    """One allowance of steps, tokens and time, for the agent's model calls and its tools'."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.steps = 0
        self.tokens = 0
        self._deadline = time.monotonic() + settings.RESEARCH_SECONDS

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def limit_before(self, request: ChatRequest, *, reserved: int = 0) -> Limit | None:
        """The limit that would leave no room for a final answer after this request."""
        if self.steps + 2 > settings.RESEARCH_MAX_STEPS:
            return Limit.STEPS
        if self.tokens + cost_of(request) + reserved > settings.RESEARCH_TOKEN_BUDGET:
            return Limit.TOKENS
        return Limit.TIME if self.seconds_left < settings.RESEARCH_SECONDS * _LAST_SHARE else None

    def affords(self, request: ChatRequest) -> bool:
        has_tokens = self.tokens + cost_of(request) <= settings.RESEARCH_TOKEN_BUDGET
        return has_tokens and self.seconds_left > 0

    def call(self, model: ChatModel, request: ChatRequest) -> Reply:
        self.steps += 1
        request = replace(request, deadline_seconds=self.seconds_left, is_internal=True)
        reply = model.complete(request, self.run)
        self.tokens += reply.usage.tokens or cost_of(request)
        return reply


def cost_of(request: ChatRequest) -> int:
    """The most that a request should cost, reply included."""
    return prompt_tokens(request) + (request.max_tokens or 0)

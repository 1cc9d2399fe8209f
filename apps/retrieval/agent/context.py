import math

from apps.providers import registry
from apps.providers.chat.usage import prompt_tokens
from apps.providers.types import ChatModel, ChatRequest, Reply

# Kept for the request to conclude, and for its reply.
_LAST_TOKENS = 500
# What estimates may fill: a chat template adds tokens, and figures take more than prose.
_CONTEXT_SHARE = 0.85
_MOST_RATIO = 2


class Context:
    """The room left in a model's context. Past it Ollama drops the oldest message: the question."""

    def __init__(self, model: ChatModel) -> None:
        self._size = registry.context_tokens(model) or math.inf
        self._tokens_per_estimate = 1.0

    def learn(self, request: ChatRequest, reply: Reply) -> None:
        """Some servers leave what they had cached out of their count, so it is never lowered."""
        counted = reply.usage.input_tokens
        if counted <= self._size:
            ratio = counted / prompt_tokens(request)
            self._tokens_per_estimate = max(self._tokens_per_estimate, min(ratio, _MOST_RATIO))

    def room_after(self, request: ChatRequest) -> float:
        fitting = self._size * _CONTEXT_SHARE / self._tokens_per_estimate
        return fitting - _LAST_TOKENS - prompt_tokens(request)

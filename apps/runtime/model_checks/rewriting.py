from django.conf import settings

from apps.chat.conversations.history import Pair
from apps.chat.stages.understand import rewrite
from apps.core.text import one_line, truncate_to_tokens
from apps.providers.run import Run
from apps.providers.types import ChatModel
from apps.runtime.model_checks.finding import Finding, Grade, against, why_calls_failed

_EARLIER = Pair("Who designed the Eiffel Tower?", "The engineers of Gustave Eiffel's company.")
_FOLLOW_UP = "How tall is it?"
_NEEDED = (("eiffel tower",), ("tall", "height", "high"))


def check(model: ChatModel, run: Run) -> Finding:
    question = rewrite(model, [_EARLIER], _FOLLOW_UP, run)
    took = against(run.seconds, "REWRITE_SECONDS", settings.REWRITE_SECONDS)
    if not question:
        return Finding(Grade.FAILED, ["It gave no rewrite.", *why_calls_failed(run), took])
    became = f"“{_FOLLOW_UP}” became “{truncate_to_tokens(one_line(question), 30)}”"
    if all(any(word in question.lower() for word in words) for words in _NEEDED):
        return Finding(Grade.OK, [became, took])
    return Finding(Grade.FAILED, [became, "It should ask for the Eiffel Tower's height.", took])

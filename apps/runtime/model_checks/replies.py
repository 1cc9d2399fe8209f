"""What any model must do: stream, follow a schema, and read the whole prompt."""

import random

from django.conf import settings

from apps.providers import registry
from apps.providers.chat.usage import prompt_tokens
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatModel, ChatRequest, Message, ModelTimeout
from apps.runtime.model_checks.finding import Finding, Grade, against

_SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "nights": {"type": "integer"}},
    "required": ["city", "nights"],
    "additionalProperties": False,
}
# With its space, each is four bytes and one token.
_FILLER = ("red", "cat", "sun", "old", "box", "map", "sea", "day")
_WORDS_A_MESSAGE = 100
_SHARE_PROBED = 0.75
_SHARE_COUNTED = 0.9


def streaming(model: ChatModel, run: Run) -> Finding:
    question = Message("user", "In three sentences, why are there tides?")
    arrivals = [run.seconds for _ in model.stream(ChatRequest("", [question], 150), run)]
    if not arrivals:
        return Finding(Grade.FAILED, ["The reply was empty."])
    took = against(run.seconds, "MODEL_SECONDS", settings.MODEL_SECONDS)
    if len(arrivals) == 1:
        return Finding(Grade.WARNING, ["The reply came in one piece.", took])
    return Finding(Grade.OK, [f"{len(arrivals)} pieces, the first at {arrivals[0]:.2f} s.", took])


def schema(model: ChatModel, run: Run) -> Finding:
    booking = Message("user", "Record this booking: three nights in Lisbon.")
    reply = ask_json(model, ChatRequest("", [booking], 50, json_schema=_SCHEMA), run)
    took = against(run.seconds, "MODEL_SECONDS", settings.MODEL_SECONDS)
    if reply is None:
        return Finding(Grade.FAILED, ["The reply was not JSON that fits the schema.", took])
    if reply["nights"] != 3 or "lisbon" not in reply["city"].lower():
        return Finding(Grade.FAILED, [f"The reply fits the schema, but is wrong: {reply}.", took])
    return Finding(Grade.OK, ["The reply fits the schema.", took])


def context(model: ChatModel, run: Run) -> Finding:
    """A server that drops messages counts fewer tokens than it was sent."""
    size = min(registry.context_tokens(model) or 0, settings.RESEARCH_TOKEN_BUDGET)
    request = ChatRequest("", _filler(int(size * _SHARE_PROBED)), 1, effort="none")
    try:
        reply = model.complete(request, run)
    except ModelTimeout as error:
        return Finding(Grade.WARNING, [f"Its context could not be measured: {error}"])
    sent, read = prompt_tokens(request), reply.usage.input_tokens // reply.usage.model_calls
    # An estimate stands in for a count that the server does not give.
    if read == sent:
        return Finding(Grade.WARNING, ["The server does not say how much it reads."])
    counts = f"It read {read:,} tokens of a prompt of about {sent:,}."
    if read >= sent * _SHARE_COUNTED:
        return Finding(Grade.OK, [counts])
    advice = "Give the server more context, or lower DEPTHAWARE_COMPATIBLE_CONTEXT_TOKENS."
    return Finding(Grade.FAILED, [counts, advice])


def _filler(tokens: int) -> list[Message]:
    """New each time, since some servers do not count what they have cached."""
    messages = []
    for _ in range(tokens // _WORDS_A_MESSAGE):
        words = " ".join(random.choices(_FILLER, k=_WORDS_A_MESSAGE))
        messages += [Message("user", words), Message("assistant", "OK")]
    return [*messages, Message("user", "Say OK.")]

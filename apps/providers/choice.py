"""One of a few answers, from the fast model."""

from collections.abc import Sequence

from apps.providers import registry
from apps.providers.run import Run
from apps.providers.structured import ask_json
from apps.providers.types import ChatRequest, Message, ModelError

_CHOICE_TOKENS = 50


def choose(
    *, system: str, message: str, field: str, among: Sequence[str], seconds: float, run: Run
) -> str | None:
    """The fast model's choice. No model, prose, a hang and a failure all give None.

    `system` must show each reply as JSON.
    """
    model = registry.fast_model()
    if model is None:
        return None
    schema = {
        "type": "object",
        "properties": {field: {"type": "string", "enum": list(among)}},
        "required": [field],
        "additionalProperties": False,
    }
    request = ChatRequest(
        system=system,
        messages=[Message("user", message)],
        max_tokens=_CHOICE_TOKENS,
        deadline_seconds=seconds,
        json_schema=schema,
        explains_schema=True,
    )
    try:
        reply = ask_json(model, request, run)
    except ModelError:
        return None
    return str(reply[field]) if reply else None

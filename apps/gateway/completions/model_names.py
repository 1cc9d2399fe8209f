"""The gateway's models: the four modes, `utility`, and the operator's other names for them."""

from fnmatch import fnmatchcase
from typing import Any

from django.conf import settings

from apps.core.errors import Invalid, NotFound
from apps.core.modes import Mode

UTILITY = "utility"
MODELS = [*Mode.values, UTILITY]

_LONGEST_NAME = 256


def listed() -> list[str]:
    return MODELS + [name for name in settings.MODEL_ALIASES if "*" not in name]


def require_model(name: Any) -> str:
    """Which of `MODELS` the name stands for."""
    choice = f"The model must be one of: {', '.join(listed())}."
    if not isinstance(name, str) or not 0 < len(name) <= _LONGEST_NAME:
        raise Invalid(choice, field="model")
    if name in MODELS:
        return name
    aliases: dict[str, str] = settings.MODEL_ALIASES
    matching = (target for pattern, target in aliases.items() if fnmatchcase(name, pattern))
    if target := aliases.get(name) or next(matching, None):
        return target
    message = f"{choice} The operator can add names in DEPTHAWARE_MODEL_ALIASES."
    raise NotFound(message, code="model_not_found", field="model")

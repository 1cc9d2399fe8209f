"""How hard a model is asked to think. Each model takes only some of the levels."""

from django.conf import settings

from apps.providers.chat.options import Option
from apps.providers.types import ChatRequest

_FALLBACKS = {
    "none": ("minimal", "low"),
    "minimal": ("low",),
    "xhigh": ("high",),
    "max": ("xhigh", "high"),
}


def wanted(request: ChatRequest) -> str:
    """Empty leaves it to the model."""
    return str(request.effort or settings.ANSWER_EFFORT)


def levels(request: ChatRequest, *, is_refused_obscurely: bool = False) -> list[Option]:
    """The wanted level, then the nearest ones that more models take."""
    level = wanted(request)
    return [
        Option(name, "effort|reasoning|think", is_refused_obscurely=is_refused_obscurely)
        for name in (level, *_FALLBACKS.get(level, ()))
        if name
    ]

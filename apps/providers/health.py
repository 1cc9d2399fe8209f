import time

from django.conf import settings

from apps.providers import registry
from apps.providers.remote import outages
from apps.providers.types import Embedder, ModelError

_UNRELATED_TEXTS = ("How do I bake rye bread?", "The treaty was signed after a naval blockade.")
_SAME_DIRECTION = 0.99
_SECONDS_TRUSTED = 300
_SECONDS_DOUBTED = 5

_findings: dict[Embedder, tuple[float, str | None]] = {}


def model_problem() -> str | None:
    """Why the last call failed, if it did so within a minute. This makes no call of its own."""
    return outages.last_failure(settings.MODEL) or outages.last_failure(settings.FAST_MODEL)


def embedder_problem() -> str | None:
    """Why the embedder's vectors cannot be trusted, or None. The finding is kept for a while."""
    embedder = registry.embedder()
    good_until, problem = _findings.get(embedder, (0.0, None))
    if time.monotonic() >= good_until:
        problem = _probe(embedder)
        seconds = _SECONDS_DOUBTED if problem else _SECONDS_TRUSTED
        _findings[embedder] = time.monotonic() + seconds, problem
    return problem


def verifier_problem() -> str | None:
    if registry.verifier():
        return None
    name = settings.VERIFIER
    cause = registry.verifier_loader(name).failure if name else "DEPTHAWARE_VERIFIER is off."
    return f"{cause} Without it, only plain rewordings are served, and only quotes become drafts."


def _probe(embedder: Embedder) -> str | None:
    try:
        deadline = settings.QUERY_EMBEDDING_SECONDS
        first, second = embedder.embed(_UNRELATED_TEXTS, deadline_seconds=deadline)
    except ModelError as error:
        return str(error)
    if first @ second < _SAME_DIRECTION:
        return None
    return (
        f"The embedder {embedder.id} returns the same vector for unrelated texts, so similar "
        "questions cannot be matched. Check DEPTHAWARE_EMBEDDER."
    )

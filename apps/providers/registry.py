"""The models that the settings name."""

from functools import cache

from django.conf import settings

from apps.providers.embedding.local import LocalEmbedder
from apps.providers.types import Embedder


def embedder() -> Embedder:
    return _embedder(settings.EMBEDDER, settings.EMBEDDER_MAX_TOKENS)


@cache
def _embedder(model_id: str, max_tokens: int) -> Embedder:
    return LocalEmbedder(model_id.partition(":")[2], max_tokens=max_tokens)

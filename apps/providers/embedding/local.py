from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from apps.core.vectors import Matrix
from apps.providers.embedding import model_files
from apps.providers.local.loading import OnFirstUse
from apps.providers.types import EmbedderUnavailable, TokenVectors

if TYPE_CHECKING:
    from apps.providers.embedding.encoder import Encoder

_REMEMBERED_TEXTS = 256
_LONGEST_REMEMBERED = 300
_SMALLEST_PARALLEL_BATCH = 8
_SECONDS_BETWEEN_LOADS = 10


class LocalEmbedder:
    """An ONNX model in this process, loaded on first use. A run is too short to need a deadline."""

    def __init__(self, name: str, *, max_tokens: int = 0) -> None:
        self.id = f"local:{name}"
        self._name = name
        self._max_tokens = max_tokens
        self._encoder = OnFirstUse(self._load, pause_seconds=_SECONDS_BETWEEN_LOADS)
        self._remembered = lru_cache(_REMEMBERED_TEXTS)(lambda text: self._loaded().vector(text))

    @property
    def max_tokens(self) -> int:
        return self._loaded().max_tokens

    def embed(self, texts: Sequence[str], *, deadline_seconds: float | None = None) -> Matrix:
        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        if len(texts) == 1 and len(texts[0]) <= _LONGEST_REMEMBERED:
            return np.stack([self._remembered(texts[0])])
        encoder = self._loaded()
        if len(texts) < _SMALLEST_PARALLEL_BATCH:
            return np.stack([encoder.vector(text) for text in texts])
        with ThreadPoolExecutor(settings.EMBEDDING_THREADS) as pool:
            return np.stack(list(pool.map(encoder.vector, texts)))

    def token_vectors(self, text: str) -> TokenVectors:
        return self._loaded().vectors(text)[1]

    def count_tokens(self, text: str) -> int:
        return self._loaded().count_tokens(text)

    def reads(self, text: str) -> bool:
        try:
            return self._loaded().reads(text)
        except EmbedderUnavailable:
            return False

    def _loaded(self) -> "Encoder":
        if (encoder := self._encoder.get()) is None:
            raise EmbedderUnavailable(self._encoder.failure)
        return encoder

    def _load(self) -> "Encoder":
        from apps.providers.embedding.encoder import Encoder

        try:
            files = model_files.locate(self._name)
            return Encoder(files, self._max_tokens or files.max_tokens)
        except EmbedderUnavailable:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise EmbedderUnavailable(
                f"Could not load the embedding model {self._name} ({type(error).__name__}). "
                "Check DEPTHAWARE_EMBEDDER, or delete the model's damaged files and try again."
            ) from error

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.conf import settings

from apps.core.text import clean, estimate_tokens, truncate_to_tokens
from apps.core.vectors import Matrix, unit
from apps.providers.embedding.scripts import scripts_in
from apps.providers.remote.call import Call
from apps.providers.remote.servers import Server
from apps.providers.run import Run
from apps.providers.types import ModelError


@dataclass(frozen=True)
class Limits:
    text_tokens: int
    batch_texts: int
    batch_tokens: int


# In estimated tokens of four bytes. A real token is at least one byte, so a quarter of OpenAI's
# 8,192 a text and 300,000 a request is safe for any text. Compatible servers state no limits;
# these are the smallest in common use.
_LIMITS = {"openai": Limits(2048, 2048, 75_000), "compatible": Limits(256, 32, 16_384)}


class RemoteEmbedder:
    def __init__(self, model_id: str, server: Server, *, max_tokens: int = 0) -> None:
        self.id = model_id
        self._server = server
        self._limits = _LIMITS[server.vendor]
        self.max_tokens = max_tokens or self._limits.text_tokens

    def embed(self, texts: Sequence[str], *, deadline_seconds: float | None = None) -> Matrix:
        """The deadline is for each request, so that a long document is not held to one."""
        seconds = settings.EMBEDDING_SECONDS if deadline_seconds is None else deadline_seconds
        # The APIs refuse an empty text.
        fitted = [truncate_to_tokens(clean(text).strip(), self.max_tokens) or "." for text in texts]
        parts = [self._request(batch, seconds) for batch in batches(fitted, self._limits)]
        if len({part.shape[1] for part in parts}) > 1:
            raise ModelError(f"{self.id} returned vectors of different widths.")
        return np.concatenate(parts) if parts else np.empty((0, 0), dtype=np.float32)

    def token_vectors(self, text: str) -> None:
        return None

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def reads(self, text: str) -> bool:
        is_multilingual = self._server.vendor == "openai" or settings.EMBEDDER_IS_MULTILINGUAL
        is_legible = is_multilingual or scripts_in(text) <= {"LATIN"}
        return is_legible and self.count_tokens(text) <= self.max_tokens

    def _request(self, texts: list[str], seconds: float) -> Matrix:
        call = Call(self.id, self._server, seconds, Run())
        body = {"model": self.id.partition(":")[2], "input": texts, "encoding_format": "float"}
        while True:
            try:
                with call.attempt() as client:
                    with client.embeddings.with_streaming_response.create(**body) as response:
                        rows = response.json()["data"]
                    return self._vectors(rows, len(texts))
            except ModelError as error:
                call.wait_to_retry(error)

    def _vectors(self, rows: list[dict[str, Any]], count: int) -> Matrix:
        ordered = sorted(rows, key=lambda row: row.get("index") or 0)
        vectors = np.array([row["embedding"] for row in ordered], dtype=np.float32)
        is_whole = vectors.ndim == 2 and len(vectors) == count
        if not (is_whole and np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            raise ModelError(f"{self.id} did not return a usable vector for each text.")
        return unit(vectors)


def batches(texts: Sequence[str], limits: Limits) -> Iterator[list[str]]:
    batch: list[str] = []
    tokens = 0
    for text in texts:
        size = estimate_tokens(text)
        if batch and (len(batch) == limits.batch_texts or tokens + size > limits.batch_tokens):
            yield batch
            batch, tokens = [], 0
        batch.append(text)
        tokens += size
    if batch:
        yield batch

"""Embeddings as unit-length float32 arrays in Python and `halfvec` in PostgreSQL."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pgvector.django import HalfVectorField

Vector = NDArray[np.float32]
Matrix = NDArray[np.float32]

_BINARY_HEADER_BYTES = 4


class EmbeddingField(HalfVectorField):
    """Has no fixed width, so the model that holds it also holds the embedder's id."""

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return None if value is None else np.array(value[1:-1].split(","), dtype=np.float32)

    def to_python(self, value: Any) -> Any:
        return self.from_db_value(value, None, None) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return value if value is None or isinstance(value, str) else literal(value)


def literal(vector: Vector | Sequence[float]) -> str:
    """The text form, for a `%s::halfvec` parameter. Five digits keep all of a half's precision."""
    values = tuple(np.asarray(vector).tolist())
    return f"[{('%.5g,' * len(values) % values)[:-1]}]"


def from_binary(value: bytes | memoryview) -> Vector:
    """Read the result of `halfvec_send(column)`, many times faster than parsing its text."""
    return np.frombuffer(value, dtype=">f2", offset=_BINARY_HEADER_BYTES).astype(np.float32)


def unit(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)

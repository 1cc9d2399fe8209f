"""Reduces a document's chunks to a few facets: a vector and the key terms of each stretch."""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.core.vectors import Matrix, unit
from apps.language.terms import terms

Hashes = NDArray[np.uint32]

VECTOR_TYPE = np.dtype("<f2")
TERM_TYPE = np.dtype("<u4")

_MAX_FACETS = 512
_MAX_TERMS_PER_FACET = 4096


@dataclass(frozen=True)
class Facets:
    vectors: bytes
    sizes: list[int]
    key_terms: bytes


def make_facets(title: str, texts: Sequence[str], vectors: Matrix) -> Facets:
    parts = stretches(len(texts))
    means = np.array([vectors[part].mean(axis=0) for part in parts])
    return packed(means, [key_terms([title, *texts[part]]) for part in parts])


def packed(means: Matrix, keys: Sequence[Hashes]) -> Facets:
    return Facets(
        vectors=packed_vectors(means),
        sizes=[len(facet) for facet in keys],
        key_terms=np.concatenate(keys).astype(TERM_TYPE).tobytes(),
    )


def packed_vectors(means: Matrix) -> bytes:
    return unit(means).astype(VECTOR_TYPE).tobytes()


def stretches(chunks: int) -> list[slice]:
    parts = np.array_split(np.arange(chunks), facet_count(chunks))
    return [slice(int(part[0]), int(part[-1]) + 1) for part in parts]


def facet_count(chunks: int) -> int:
    """One a chunk up to 36, then ever fewer, so that a book stays cheap to scan."""
    return min(chunks, int(6 * math.sqrt(chunks)), _MAX_FACETS)


def hashes(keys: Iterable[str]) -> Hashes:
    """Terms are kept as hashes, so that the inventory holds no running text."""
    return np.array([zlib.crc32(key.encode()) for key in keys], dtype=np.uint32)


def key_terms(texts: Sequence[str]) -> Hashes:
    distinct = list(dict.fromkeys(terms("\n".join(texts))))
    if len(distinct) > _MAX_TERMS_PER_FACET:
        # Long terms are the names and identifiers.
        distinct = sorted(distinct, key=len, reverse=True)[:_MAX_TERMS_PER_FACET]
    return hashes(distinct)

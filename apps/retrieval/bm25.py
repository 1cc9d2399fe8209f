"""BM25 over packed postings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# `document` is an IndexedDocument's id, and `length` the number of terms in the chunk.
POSTING = np.dtype([("chunk", "<i8"), ("document", "<u4"), ("count", "<u2"), ("length", "<u2")])
LARGEST_COUNT = 2**16 - 1

_SATURATION = 1.2
_LENGTH_PENALTY = 0.75

Postings = NDArray[np.void]


@dataclass(frozen=True)
class Scores:
    """Parallel arrays with a place for each chunk that matched, by rising chunk id."""

    chunks: NDArray[np.int64]
    documents: NDArray[np.uint32]
    values: NDArray[np.float64]

    def where(self, keep: NDArray[np.bool_]) -> "Scores":
        return Scores(self.chunks[keep], self.documents[keep], self.values[keep])

    def of(self, chunks: Sequence[int]) -> dict[int, float]:
        """0 for a chunk that did not match."""
        if not len(self.chunks):
            return dict.fromkeys(chunks, 0.0)
        places = np.searchsorted(self.chunks, chunks).clip(max=len(self.chunks) - 1)
        values = np.where(self.chunks[places] == chunks, self.values[places], 0.0)
        return dict(zip(chunks, values.tolist(), strict=True))


def unpack(packed: bytes | memoryview) -> Postings:
    return np.frombuffer(packed, dtype=POSTING)


def shares(matches: Mapping[str, int], chunk_count: int) -> dict[str, float]:
    """Inverse document frequencies, scaled to sum to 1."""
    rarity = {
        term: math.log(1 + (max(chunk_count - count, 0) + 0.5) / (count + 0.5))
        for term, count in matches.items()
    }
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def score(
    postings: Mapping[str, Postings], weights: Mapping[str, float], mean_length: float
) -> Scores:
    found = unpack(b"".join(part.tobytes() for part in postings.values()))
    sizes = [len(part) for part in postings.values()]
    weight = np.repeat([weights[term] for term in postings], sizes)
    count = found["count"].astype(np.float64)
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * found["length"] / mean_length)
    gains = weight * count * (_SATURATION + 1) / (count + damping)
    chunks, first, place = np.unique(found["chunk"], return_index=True, return_inverse=True)
    totals = np.bincount(place, gains, len(chunks)).astype(np.float64)
    return Scores(chunks, found["document"][first], totals)

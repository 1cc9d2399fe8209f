"""BM25 over packed postings, with a little more for terms that stand next to each other."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from apps.language.terms import is_unspaced

# `document` is an IndexedDocument's id, and `length` the number of terms in the chunk.
# `places` has a bit for each position of the term, modulo 64: enough to tell a phrase.
POSTING = np.dtype(
    [("chunk", "<i8"), ("places", "<u8"), ("document", "<u4"), ("count", "<u2"), ("length", "<u2")]
)
_PACKED = Struct("<qQIHH")
_LONGEST_CHUNK = 2**16 - 1

# k1 and b. Chunks are short and of like length, which calls for lower values than documents do.
_SATURATION = 0.9
_LENGTH_PENALTY = 0.4
_PHRASE_WEIGHT = 0.25

# In a vault of one note every word that occurs looks common, so judge as if there were more.
_UNSEEN_CHUNKS = 50
# In a script without spaces, a pair of characters that occurs nowhere mostly spans two words.
_UNKNOWN_PAIR_WEIGHT = 0.15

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


def pack(chunk: int, document: int, terms: Sequence[str]) -> Iterable[tuple[str, bytes]]:
    """A posting for each distinct term of a chunk."""
    seen: dict[str, tuple[int, int]] = {}
    for position, term in enumerate(terms[:_LONGEST_CHUNK]):
        places, count = seen.get(term, (0, 0))
        seen[term] = places | 1 << position % 64, count + 1
    length = min(len(terms), _LONGEST_CHUNK)
    for term, (places, count) in seen.items():
        yield term, _PACKED.pack(chunk, places, document, count, length)


def unpack(packed: bytes | memoryview) -> Postings:
    return np.frombuffer(packed, dtype=POSTING)


def shares(matches: Mapping[str, int], chunk_count: int) -> dict[str, float]:
    """Inverse document frequencies, scaled to sum to 1."""
    return _in_shares({term: _rarity(count, chunk_count) for term, count in matches.items()})


def term_weights(matches: Mapping[str, int], chunk_count: int) -> dict[str, float]:
    """Each term's share of the question, from the number of chunks that hold it."""
    return _in_shares(
        {
            term: _rarity(count, chunk_count + _UNSEEN_CHUNKS)
            * (_UNKNOWN_PAIR_WEIGHT if not count and is_unspaced(term) else 1)
            for term, count in matches.items()
        }
    )


def _in_shares(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _rarity(matches: int, chunk_count: int) -> float:
    return math.log(1 + (max(chunk_count - matches, 0) + 0.5) / (matches + 0.5))


def score(query: Mapping[str, Postings], chunk_count: int, mean_length: float) -> Scores:
    """`query` has every term in order. A chunk that holds each of them once scores about 1."""
    every_chunk = np.concatenate([np.empty(0, np.int64), *(p["chunk"] for p in query.values())])
    # Each term's postings are nearly in order already, which a stable sort makes use of.
    ordered = np.sort(every_chunk, kind="stable")
    chunks = ordered[np.diff(ordered, prepend=-1) != 0]
    scores = Scores(chunks, np.zeros(len(chunks), np.uint32), np.zeros(len(chunks)))
    rows = {term: np.searchsorted(chunks, found["chunk"]) for term, found in query.items()}
    for term, share in shares({t: len(found) for t, found in query.items()}, chunk_count).items():
        scores.documents[rows[term]] = query[term]["document"]
        scores.values[rows[term]] += share * _gain(query[term], mean_length)
    phrases = {
        second: rows[second][_follows(query[first], rows[first], query[second], rows[second])]
        for first, second in pairwise(query)
    }
    for term, share in shares({t: len(held) for t, held in phrases.items()}, chunk_count).items():
        scores.values[phrases[term]] += _PHRASE_WEIGHT * share
    return scores


def _gain(postings: Postings, mean_length: float) -> NDArray[np.float64]:
    count = postings["count"].astype(np.float64)
    length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY / mean_length * postings["length"]
    return np.asarray(count * (_SATURATION + 1) / (count + _SATURATION * length))


def _follows(
    first: Postings, first_rows: NDArray[np.intp], second: Postings, second_rows: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """For each posting of the second term, whether it comes right after the first term."""
    after = np.zeros(max(first_rows.max(initial=0), second_rows.max(initial=0)) + 1, np.uint64)
    after[first_rows] = first["places"] << np.uint64(1) | first["places"] >> np.uint64(63)
    return np.asarray(after[second_rows] & second["places"] != 0)

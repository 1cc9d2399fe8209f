"""What the embedder makes of each word of an aligned pair."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching.wording import Words, fold
from apps.core.vectors import Matrix, Vector, unit
from apps.providers.types import TokenVectors

_VOCABULARY_SIZE = 30_522
_SPLIT_WORD_RARITY = 1.1
_RIDGE = 0.01


@dataclass(frozen=True)
class WordVectors:
    """A row for each word. `weights` are the words' shares of the whole text's vector."""

    directions: Matrix
    norms: Vector
    weights: Vector
    rarity: Vector
    whole: Vector


def word_vectors(text: str, words: Words, tokens: TokenVectors, whole: Vector) -> WordVectors:
    starts = _piece_starts(text, tokens.pieces)
    spans = np.array([(word.start, word.end) for word in words]).reshape(-1, 2)
    members = ((starts >= spans[:, :1]) & (starts < spans[:, 1:])).astype(np.float32)
    counts = members.sum(axis=1)
    sums = (members * _piece_lengths(tokens.vectors, whole)) @ tokens.vectors
    # A WordPiece vocabulary lists whole words by frequency, and splits the rarest.
    ranks = np.log1p((members * tokens.ids).max(axis=1, initial=0)) / np.log(_VOCABULARY_SIZE)
    return WordVectors(
        directions=unit(sums),
        norms=np.linalg.norm(sums, axis=1) * len(starts) / np.maximum(counts, 1),
        weights=sums @ whole,
        whole=whole,
        rarity=np.where(counts > 1, _SPLIT_WORD_RARITY, ranks).astype(np.float32),
    )


def _piece_lengths(directions: Matrix, whole: Vector) -> Vector:
    """How much of each piece the text's own vector is made of, by least squares."""
    gram = directions @ directions.T + _RIDGE * np.eye(len(directions))
    return np.linalg.solve(gram, directions @ whole).astype(np.float32)


def _piece_starts(text: str, pieces: Sequence[str]) -> NDArray[np.int64]:
    """Where each piece begins in the folded text, or -1 for a piece that is not in it."""
    plain = "".join(unicodedata.normalize("NFD", char)[0].lower()[0] for char in fold(text))
    starts, position = [], 0
    for piece in pieces:
        letters = piece.removeprefix("##")
        start = plain.find(letters, position, position + len(letters) + 8)
        starts.append(start)
        position = max(position, start + len(letters) if start >= 0 else 0)
    return np.array(starts)

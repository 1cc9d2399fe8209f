"""The measurements that the learned model reads. None depends on which question came first.

Capitals are left out: they say more about who typed a question than about what it means.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from apps.answercache.matching import forms, guards
from apps.answercache.matching.alignment import Alignment, Side
from apps.core.vectors import Matrix, Vector, unit
from apps.language import lexicon
from apps.language.words import Kind, Words, fold
from apps.providers.types import TokenVectors

_VOCABULARY_SIZE = 30_522
_SPLIT_WORD_RARITY = 1.1
_RIDGE = 0.01
_ROOT_LENGTH = 5
_GUARDS = (
    guards.swapped_roles,
    guards.added_value,
    guards.substitution,
    guards.added_condition,
    guards.other_form,
    guards.other_tense,
)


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


def measure(alignment: Alignment, cached: WordVectors, asked: WordVectors) -> dict[str, float]:
    similarities = cached.directions @ asked.directions.T
    sides = [
        _counts(side, other)
        | _places(side)
        | _meanings(side, vectors, 1 - table.max(axis=1, initial=0))
        for (side, other), vectors, table in zip(
            alignment.both_ways, (cached, asked), (similarities, similarities.T), strict=True
        )
    ]
    measurements = {"cosine": float(cached.whole @ asked.whole)} | _structure(alignment)
    for name in sides[0]:
        low, high = sorted(float(side[name]) for side in sides)
        measurements |= {f"{name}_low": low, f"{name}_high": high}
    return measurements


def _structure(alignment: Alignment) -> dict[str, float]:
    side = alignment.cached
    order = [there for here, there in side.partners.items() if side.words[here].has_meaning]
    return {guard.__name__: float(bool(guard(alignment))) for guard in _GUARDS} | {
        "inversions": sum(a > b for a, b in combinations(order, 2)) / max(len(order), 1),
        "jumps": sum(a > b for a, b in pairwise(order)),
        "tenses_differ": len({forms.tense_of(side) for side in alignment.sides} - {None}) > 1,
        "other_opener": len({forms.form_of(side) for side in alignment.sides}) > 1,
    }


def _counts(side: Side, other: Side) -> dict[str, float]:
    meaningful = sum(word.has_meaning for word in side.words)
    unpaired = [word for at, word in enumerate(side.words) if at not in side.partners]
    content = [word for word in side.extra() if word.kind is not Kind.LIGHT]
    roots = {word.text[:_ROOT_LENGTH] for word in other.words}
    return {
        "words": meaningful,
        "extra": len(side.extra()),
        "extra_share": len(side.extra()) / max(meaningful, 1),
        "extra_content": len(content),
        "extra_roots": sum(word.text[:_ROOT_LENGTH] not in roots for word in content),
        "extra_grammar": sum(not word.has_meaning for word in unpaired),
        "extra_prepositions": sum(word.text in lexicon.PREPOSITIONS for word in unpaired),
        "repeats": sum(word.has_meaning for word in unpaired) - len(side.extra()),
    }


def _places(side: Side) -> dict[str, float]:
    """Where the extra words sit: beside a shared word, in a list, or after the question word."""
    content = [at for at in side.extra_positions if side.words[at].kind is not Kind.LIGHT]
    shared = {at for at in side.partners if side.words[at].has_meaning}
    return {
        "modifiers": sum(at + 1 in shared for at in content),
        "heads": sum(at - 1 in shared for at in content),
        "conjuncts": sum(
            side.text_at(at + step) in {"and", "or"} for at in content for step in (-1, 1)
        ),
        "openers": sum(side.text_at(at - 1) in {"what", "which"} for at in content),
        "closers": len(side.words) - 1 in content,
    }


def _meanings(side: Side, vectors: WordVectors, gaps: Vector) -> dict[str, float]:
    """`gaps` say how far each word is from the nearest word of the other question."""
    extra = side.extra_positions
    shared = [at for at in side.partners if side.words[at].has_meaning]
    grammar = [at for at, word in enumerate(side.words) if not word.has_meaning]
    return {
        "extra_weight": vectors.weights[extra].sum(),
        "extra_norm": vectors.norms[extra].max(initial=0),
        "extra_rarity": vectors.rarity[extra].max(initial=0),
        "extra_gap": gaps[extra].max(initial=0),
        "extra_gap_sum": gaps[extra].sum(),
        "extra_loss": (gaps * vectors.norms)[extra].max(initial=0),
        "weighted_gap": float(gaps @ vectors.weights),
        "shared_gap": gaps[shared].max(initial=0),
        "shared_gap_mean": gaps[shared].sum() / max(len(shared), 1),
        "grammar_gap": gaps[grammar].max(initial=0),
    }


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

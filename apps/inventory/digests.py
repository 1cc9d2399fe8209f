"""What the inventory keeps of a document's chunks. Only a stretch of them is held at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from apps.core.vectors import Matrix, Vector, unit
from apps.inventory.awareness import facets
from apps.inventory.extractive import Description, describe, evenly
from apps.vault.models import Chunk, Document

_DESCRIBED_CHUNKS = 1000
_AVERAGED_CHUNKS = 4096


@dataclass(frozen=True)
class Digest:
    description: Description
    embedder: str
    centroid: Vector
    facets: facets.Facets


def digest_of(*, document: Document, chunks: Sequence[Chunk], **_: Any) -> Digest:
    described = set(evenly(range(len(chunks)), _DESCRIBED_CHUNKS))
    stretches = facets.stretches(len(chunks))
    texts: list[str] = []
    means, keys = [], []
    for stretch in stretches:
        some = chunks[stretch]
        texts += [chunk.text for at, chunk in enumerate(some, stretch.start) if at in described]
        means.append(np.mean([chunk.embedding for chunk in some], axis=0, dtype=np.float32))
        keys.append(facets.key_terms([document.title, *(chunk.with_heading for chunk in some)]))
    return Digest(
        describe(document.title, texts),
        chunks[0].embedder,
        _centroid(np.array(means), stretches),
        facets.packed(np.array(means), keys),
    )


def vectors_of(chunks: Sequence[Chunk]) -> tuple[Vector, bytes]:
    """The centroid and the facets' vectors. It runs under a lock, so a long text is sampled."""
    stretches = facets.stretches(len(chunks))
    step = -(-len(chunks) // _AVERAGED_CHUNKS)
    samples = (chunks[stretch.start : stretch.stop : step] for stretch in stretches)
    means = np.array([np.mean([it.embedding for it in some], axis=0) for some in samples])
    return _centroid(means, stretches), facets.packed_vectors(means)


def _centroid(means: Matrix, stretches: Sequence[slice]) -> Vector:
    return unit(np.average(means, axis=0, weights=[it.stop - it.start for it in stretches]))

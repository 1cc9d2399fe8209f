"""One user's whole inventory in memory, kept for as long as their versions stand."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.core.memo import Memo
from apps.core.vectors import Vector
from apps.core.versions import Versions
from apps.inventory.awareness import meaning, relevance
from apps.inventory.awareness.facets import hashes
from apps.inventory.awareness.relevance import Evidence, Scores
from apps.inventory.awareness.segments import Segment, SegmentKey, read_keys, read_segment
from apps.language.keywords import subject_terms
from apps.language.own_documents.titles import Mentions
from apps.language.terms import identifiers
from apps.providers.embedding.scale import Scale

# An identifier that many facets hold, such as a year and month, points at none of them.
_MAX_IDENTIFIER_HOLDERS = 20
_SURVEYS_KEPT = 32
_BYTES_PER_CATALOGUE = 4096 + _SURVEYS_KEPT * 2048


class Catalogue:
    def __init__(self, segments: dict[SegmentKey, Segment]) -> None:
        self.segments = segments
        self._all = list(segments.values())
        self.cards = [card for segment in self._all for card in segment.cards]
        self.bytes = _BYTES_PER_CATALOGUE + sum(segment.bytes for segment in self._all)
        counts = np.array(
            [n for segment in self._all for n in segment.facet_counts], dtype=np.int64
        )
        self._first_facets = counts.cumsum() - counts
        self._facet_offsets = [0, *accumulate(len(segment.facet_sizes) for segment in self._all)]
        sizes = [np.empty(0, dtype=np.int64), *(segment.facet_sizes for segment in self._all)]
        self._breadth = relevance.breadth(np.concatenate(sizes))
        # What the latest questions found, since a cache hit is scanned again.
        self.surveys: dict[Hashable, Any] = {}

    def remember(self, question: Hashable, survey: object) -> None:
        # A new dictionary each time, so that other threads need no lock.
        self.surveys = dict([*self.surveys.items(), (question, survey)][-_SURVEYS_KEPT:])

    def meaning_bar(self, question: str, scale: Scale) -> float:
        return meaning.bar(question, len(self._breadth), self._likeness, scale)

    def closeness(self, vector: Vector, scale: Scale) -> Scores:
        return scale.closeness(np.concatenate([segment.cosines(vector) for segment in self._all]))

    def evidence(self, question: str, closeness: Scores | None = None) -> Evidence:
        if closeness is None:
            closeness = np.full_like(self._breadth, np.nan)
        terms = subject_terms(question)
        codes = {code for code in identifiers(question) if not code.isdigit()}
        holders = self._holders(terms)
        rarities = relevance.rarity(np.array([len(h) for h in holders]), len(closeness))
        matched, holds_identifier = np.zeros_like(closeness), np.zeros(len(closeness), dtype=bool)
        for term, facets, rarity in zip(terms, holders, rarities, strict=True):
            matched[facets] += rarity
            if term in codes and len(facets) <= _MAX_IDENTIFIER_HOLDERS:
                holds_identifier[facets] = True
        return Evidence(closeness, matched, float(rarities.sum()), holds_identifier, self._breadth)

    def best_by_document(self, by_facet: Scores) -> Scores:
        return np.maximum.reduceat(by_facet, self._first_facets)

    def named_in(self, question: str) -> set[int]:
        """Places in `cards`."""
        mentions = Mentions.of(question)
        offsets = accumulate((len(segment.cards) for segment in self._all), initial=0)
        pairs = zip(offsets, self._all, strict=False)
        return {offset + place for offset, segment in pairs for place in segment.named_in(mentions)}

    @cached_property
    def _likeness(self) -> float:
        """The mean cosine between two facets."""
        count = sum(segment.vector_count for segment in self._all)
        if count < 2:
            return 0.0
        total = np.sum([it.vector_sum for it in self._all if it.vector_count], axis=0)
        return float((total @ total - count) / (count * (count - 1)))

    def _holders(self, terms: Sequence[str]) -> list[NDArray[np.int32]]:
        keys = hashes(terms)
        by_segment = [segment.holders(keys) for segment in self._all]
        return [
            np.concatenate([f + at for f, at in zip(found, self._facet_offsets, strict=False)])
            for found in zip(*by_segment, strict=True)
        ]


def catalogue_of(user_id: int, versions: Versions, embedder_id: str) -> Catalogue:
    return _memo.get((user_id, embedder_id), (versions.vault, versions.inventory))


def _read(whose: tuple[int, str], earlier: Catalogue | None) -> Catalogue:
    user_id, embedder_id = whose
    kept = earlier.segments if earlier else {}
    keys = read_keys(user_id, embedder_id)
    return Catalogue({key: kept.get(key) or read_segment(user_id, key) for key in keys})


_memo = Memo(_read, room=lambda: settings.AWARENESS_MEMORY_MB * 2**20, size_of=lambda it: it.bytes)

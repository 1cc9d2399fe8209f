"""Whether a text bears on a cached question. A needless yes only costs one fresh answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

import numpy as np

from apps.core import sql
from apps.core.vectors import Matrix, Vector, from_binary
from apps.language.terms import terms
from apps.providers.embedding.scale import DEFAULT_SCALE, Scale

_SHARED_TERMS = 0.6
_SHARED_TERMS_WITHOUT_A_VECTOR = 0.3
_OWN = sql.Prepared("""
    SELECT e.id, p.text, e.searched_vault,
        CASE WHEN p.embedder = %s THEN halfvec_send(p.embedding) END
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.user_id = %s AND p.kind = 'question' AND e.is_valid
""")


@dataclass(frozen=True)
class CachedQuestion:
    entry_id: UUID
    text: str
    searched_vault: bool
    vector: Vector | None


def questions_of(user_id: int, embedder_id: str) -> list[CachedQuestion]:
    """Another embedder's vector comes as None."""
    return [
        CachedQuestion(entry_id, text, searched_vault, packed and from_binary(packed))
        for entry_id, text, searched_vault, packed in sql.rows(_OWN, [embedder_id, user_id])
    ]


@dataclass(frozen=True)
class Passages:
    texts: Sequence[str]
    vectors: Matrix
    scale: Scale = DEFAULT_SCALE

    def nearest(self, vector: Vector) -> tuple[int, float]:
        similarities = self.vectors @ vector
        position = int(np.argmax(similarities))
        return position, float(similarities[position])

    def bear_on(self, question: str, vector: Vector | None, *, threshold: float) -> bool:
        """Terms also catch the one relevant line in a passage about something else."""
        if vector is None:
            return self._shared_terms(question) >= _SHARED_TERMS_WITHOUT_A_VECTOR
        return self.nearest(vector)[1] >= threshold or self._shared_terms(question) >= _SHARED_TERMS

    def _shared_terms(self, question: str) -> float:
        """The largest share of the question's terms that one passage holds."""
        asked = set(terms(question))
        holders = [position for term in asked for position in self._holders.get(term, ())]
        return float(np.bincount(holders).max()) / len(asked) if holders else 0.0

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders: dict[str, list[int]] = {}
        for position, text in enumerate(self.texts):
            for term in set(terms(text)):
                holders.setdefault(term, []).append(position)
        return holders

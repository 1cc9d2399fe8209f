"""The usual recipe to compare with: the z-score sum of vectors and half of textbook BM25."""

from collections import Counter, defaultdict
from uuid import UUID

import numpy as np

from apps.language.terms import terms
from apps.providers.query import Query
from apps.vault.models import Chunk


class ZScoreFusion:
    """In memory, over the same chunks and vectors as the product."""

    def __init__(self, user_id: int) -> None:
        chunks = Chunk.objects.filter(user_id=user_id)
        rows = chunks.values_list("document_id", "document__title", "text", "embedding")
        self._documents, titles, texts, vectors = zip(*rows, strict=True)
        self._vectors = np.stack(vectors)
        counts = [
            Counter(terms(f"{title} {text}")) for title, text in zip(titles, texts, strict=True)
        ]
        lengths = np.array([count.total() for count in counts])
        self._damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        for row, count in enumerate(counts):
            for term, times in count.items():
                self._postings[term][row] = times

    def rank(self, question: str, limit: int) -> list[UUID]:
        cosines, words = self._vectors @ Query(question).vector, self._bm25(question)
        scores = cosines / cosines.std() + 0.5 * words / (words.std() or 1)
        return list(dict.fromkeys(self._documents[row] for row in np.argsort(-scores)[:500]))[
            :limit
        ]

    def _bm25(self, question: str) -> np.ndarray:
        scores = np.zeros(len(self._documents))
        for term in set(terms(question)) & self._postings.keys():
            rows, times = np.array(list(self._postings[term].items())).T
            rarity = np.log(1 + (len(scores) - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * times * 2.2 / (times + self._damping[rows])
        return scores

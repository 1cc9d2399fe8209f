"""How text and vector scores become one ranking."""

from collections import Counter
from collections.abc import Hashable, Mapping
from statistics import median

import numpy as np
from numpy.typing import NDArray

from apps.retrieval.bm25 import Scores

_TEXT_SHARE = 0.55
# For a query that the embedder cannot read, vectors do little more than break ties.
_TEXT_SHARE_WHEN_UNREAD = 0.9


def text_share(*, is_read: bool) -> float:
    return _TEXT_SHARE if is_read else _TEXT_SHARE_WHEN_UNREAD


def fuse(
    by_text: Mapping[int, float], closeness: Mapping[int, float], share: float
) -> dict[int, float]:
    """Neither side is scaled by its rivals, so scores compare across searches and vault sizes."""
    # A chunk that awaits re-embedding is taken to be as close as the typical candidate.
    typical = median(closeness.values()) if closeness else 0.0
    return {
        chunk: share * score + (1 - share) * max(closeness.get(chunk, typical), 0.0)
        for chunk, score in by_text.items()
    }


def best_matches(scores: Scores, limit: int) -> dict[int, Hashable]:
    """The best chunks and their documents. No one document can fill the list."""
    best = _top(scores, scores.values, limit)
    if len(scores.values) > limit and len(set(best.values())) * 2 < limit:
        order = np.lexsort((-scores.values, scores.documents))
        grouped = scores.documents[order]
        places = np.empty(len(order))
        places[order] = np.arange(len(order)) - np.searchsorted(grouped, grouped)
        best |= _top(scores, scores.values / (1 + places), limit)
    return best


def spread(
    scores: Mapping[int, float], documents: Mapping[int, Hashable], discount: float
) -> list[tuple[int, float]]:
    """Best first, once each further passage of a document is discounted once more."""
    seen: Counter[Hashable] = Counter()
    discounted = {}
    for chunk, score in _best_first(scores):
        discounted[chunk] = score * discount ** seen[documents[chunk]]
        seen[documents[chunk]] += 1
    return _best_first(discounted)


def _top(scores: Scores, by: NDArray[np.float64], limit: int) -> dict[int, Hashable]:
    kept = np.argpartition(-by, limit)[:limit] if len(by) > limit else slice(None)
    return dict(zip(scores.chunks[kept].tolist(), scores.documents[kept].tolist(), strict=True))


def _best_first(scores: Mapping[int, float]) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))

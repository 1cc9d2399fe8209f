"""Puts any embedder's cosines on one scale, by measuring it on a few sentences of our own."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.conf import settings

from apps.core.vectors import Matrix
from apps.providers.types import Embedder, ModelError

logger = logging.getLogger(__name__)

_PROBES = {
    "When does the library close on Sundays?": "On Sundays the library is open from ten to four.",
    "How much is the monthly rent?": "The tenant pays a rent of 900 on the first of each month.",
    "Who designed the harbour bridge?": "The bridge was drawn up by the engineer Mara Lindqvist.",
    "What causes a fever?": "Infection makes the body raise its temperature, which is a fever.",
    "How do I reset the router?": "Hold the button behind the router to restore its settings.",
    "Which team won the cup final?": "Rovers took the cup with a late goal in the second half.",
    "How long should the bread bake?": "Bake the loaf for forty minutes in a hot oven.",
    "Why did revenue fall last quarter?": "Revenue was down because two large customers left.",
}
# An embedder that parts related from unrelated text by less than this tells us nothing.
_SMALLEST_SPAN = 0.02


@dataclass(frozen=True)
class Scale:
    unrelated: float
    related: float

    def closeness(self, cosine: float) -> float:
        """About 0 for unrelated text, and 1 for a sentence that answers the question."""
        return (cosine - self.unrelated) / (self.related - self.unrelated)


_scales: dict[str, Scale] = {}


def scale_of(embedder: Embedder) -> Scale | None:
    """None while the embedder is down, and for one whose vectors carry no meaning."""
    if embedder.id not in _scales:
        vectors = try_embedding(embedder, [*_PROBES, *_PROBES.values()])
        if vectors is None:
            return None
        cosines = vectors[: len(_PROBES)] @ vectors[len(_PROBES) :].T
        is_pair = np.eye(len(_PROBES), dtype=bool)
        _scales[embedder.id] = Scale(
            float(cosines[~is_pair].mean()), float(cosines[is_pair].mean())
        )
    scale = _scales[embedder.id]
    return scale if scale.related - scale.unrelated >= _SMALLEST_SPAN else None


def try_embedding(embedder: Embedder, texts: Sequence[str]) -> Matrix | None:
    try:
        return embedder.embed(texts, deadline_seconds=2 * settings.QUERY_EMBEDDING_SECONDS)
    except ModelError as error:
        logger.warning("Could not embed sentences: %s", error.code)
        return None

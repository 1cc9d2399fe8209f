"""Puts any embedder's cosines on one scale, by measuring it on a few sentences of our own."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.conf import settings

from apps.core.vectors import Matrix
from apps.providers.query import Query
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
# As shares of the room between unrelated text and a cosine of 1. Good embedders use over half.
_SMALLEST_SPAN = 0.5
_SPAN_TO_JUDGE_BY = 0.3
_CONSTANT = 0.999
_WORD = re.compile(r"\w+")
_OPENING = 200


@dataclass(frozen=True)
class Scale:
    """The mean cosine of a question to the sentence that answers it, and to other sentences."""

    related: float
    unrelated: float

    @property
    def span(self) -> float:
        return (self.related - self.unrelated) / (1 - self.unrelated)

    def closeness(self, cosine: float) -> float:
        """About 0 for unrelated text, and 1 for a sentence that answers the question."""
        return (cosine - self.unrelated) / (1 - self.unrelated) / max(self.span, _SMALLEST_SPAN)


_scales: dict[str, Scale] = {}


def scale_of(embedder: Embedder) -> Scale | None:
    """None while the embedder is down, and for one that gives every text the same vector."""
    if embedder.id not in _scales:
        vectors = _embedded(embedder, [*_PROBES, *_PROBES.values()])
        if vectors is None:
            return None
        _scales[embedder.id] = _measured(*np.split(vectors, 2))
    scale = _scales[embedder.id]
    return scale if scale.unrelated < _CONSTANT else None


def is_read(query: Query) -> bool:
    """False for a script that the embedder lacks. A stray symbol or a long tail is no matter."""
    return query.embedder.reads(" ".join(_WORD.findall(query.text[:_OPENING])))


def closeness_to(query: Query, texts: Sequence[str]) -> list[float] | None:
    """None if the embedder cannot tell."""
    if not texts or query.vector is None or not is_read(query):
        return None
    scale = scale_of(query.embedder)
    if scale is None or scale.span < _SPAN_TO_JUDGE_BY:
        return None
    if (vectors := _embedded(query.embedder, texts)) is None:
        return None
    return [scale.closeness(cosine) for cosine in (vectors @ query.vector).tolist()]


def _measured(questions: Matrix, answers: Matrix) -> Scale:
    cosines, is_pair = questions @ answers.T, np.eye(len(questions), dtype=bool)
    return Scale(float(cosines[is_pair].mean()), float(cosines[~is_pair].mean()))


def _embedded(embedder: Embedder, texts: Sequence[str]) -> Matrix | None:
    try:
        return embedder.embed(texts, deadline_seconds=2 * settings.QUERY_EMBEDDING_SECONDS)
    except ModelError as error:
        logger.warning("Could not embed sentences: %s", error.code)
        return None

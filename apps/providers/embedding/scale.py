"""Puts every embedder's cosines on one scale, so that one set of weights serves them all."""

import logging
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from django.conf import settings
from django.db import connection

from apps.core.vectors import Vector
from apps.language.tokens import words
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.types import Embedder, ModelError

logger = logging.getLogger(__name__)
Cosines = TypeVar("Cosines", float, Vector)

# Below this gap an embedder cannot tell an answer from a stranger.
_SMALLEST_GAP = 0.04
_CONSTANT = 0.999
# The probes avoid their questions' words. An answer that repeats them lies this much further out.
_REPEATED_WORDS = 1.34
# As shares of the room between unrelated text and a cosine of 1. Good embedders use over half.
_SMALLEST_SPAN = 0.5
_SPAN_TO_RANK_BY = 0.3
# Enough to show a question's script, and short enough for any embedder.
OPENING_CHARS = 120

_PROBES = {
    "When do the bins go out?": "Rubbish bins are collected on Thursdays, and glass monthly.",
    "Who repaired the bridge?": "Army engineers rebuilt the stone bridge after the flood of 1911.",
    "What do otters eat?": "The river otter hunts at dusk, and lives on fish, crabs and frogs.",
    "How is the loan repaid?": "The borrower pays sixty equal instalments by direct debit.",
    "Why did the server crash?": "A memory leak in the image service took the site down at noon.",
    "Where was the violinist born?": "Born in Odessa, she took up the violin at the age of four.",
    "What is the usual dose?": "Adults take two tablets with water, at most three times a day.",
    "Which team won the final?": "Rovers lifted the cup after a late goal in extra time.",
    "How hot should the oven be?": "Shape the loaf and bake it for forty minutes at 220 degrees.",
    "What does the new law ban?": "The act forbids smoking in cars that carry children.",
    "How are glaciers formed?": "Over centuries, layers of snow are pressed into moving ice.",
    "Can I change my ticket?": "Flexible fares may be rebooked until an hour before departure.",
}


@dataclass(frozen=True)
class Scale:
    """The mean cosine of a question to an unrelated text, and to the text that answers it."""

    unrelated: float
    related: float
    is_english_only: bool = False

    @property
    def tells_answers(self) -> bool:
        return self.related - self.unrelated >= _SMALLEST_GAP

    @property
    def ranks_sentences(self) -> bool:
        return self._span >= _SPAN_TO_RANK_BY

    def closeness(self, cosines: Cosines) -> Cosines:
        """About 0 for unrelated text, and 1 for one that answers in other words."""
        return (cosines - self.unrelated) / (self.related - self.unrelated)

    def strength(self, cosine: float) -> float:
        """About 1 for an answer in the question's own words, and less from a weak embedder."""
        return (cosine - self.unrelated) / (1 - self.unrelated) / max(self._span, _SMALLEST_SPAN)

    def cosine(self, closeness: float) -> float:
        return self.unrelated + closeness * (self.related - self.unrelated)

    def standard(self, cosines: Cosines) -> Cosines:
        """What the default embedder would give two questions that have this cosine."""
        return 1 - (1 - cosines) * ((1 - DEFAULT_SCALE.unrelated) / (1 - self.unrelated))

    def raw(self, standard: float) -> float:
        return 1 - (1 - standard) * (1 - self.unrelated) / (1 - DEFAULT_SCALE.unrelated)

    def to_passage(self, standard: float) -> float:
        """This embedder's counterpart to the default one's cosine of a question and a passage."""
        return self.cosine(DEFAULT_SCALE.closeness(standard))

    @property
    def _span(self) -> float:
        return _REPEATED_WORDS * (self.related - self.unrelated) / (1 - self.unrelated)


DEFAULT_SCALE = Scale(unrelated=0.02, related=0.53, is_english_only=True)
_measured: dict[str, Scale | None] = {}


def scale_of(embedder: Embedder) -> Scale | None:
    """Measures an unknown embedder once a process. None while it is down, or if it is constant."""
    if "all-minilm-l6-v2" in embedder.id.lower():
        return DEFAULT_SCALE
    if embedder.id not in _measured:
        try:
            _measured[embedder.id] = measure(embedder)
        except ModelError as error:
            logger.warning("Could not calibrate the embedder: %s", error.code)
    return _measured.get(embedder.id)


def presumed_scale(embedder_id: str) -> Scale:
    """The best guess that needs no embedding."""
    scale = _measured.get(embedder_id)
    return scale if scale and scale.tells_answers else DEFAULT_SCALE


def scale_named(embedder_id: str) -> Scale:
    """Measured if that embedder is in use and no transaction is open, and otherwise presumed."""
    if (embedder := registry.embedder()).id == embedder_id and not connection.in_atomic_block:
        scale_of(embedder)
    return presumed_scale(embedder_id)


def scale_for(query: Query) -> Scale | None:
    """Also None if the question has no vector that means anything."""
    return scale_of(query.embedder) if is_read(query) and query.vector is not None else None


def is_read(query: Query) -> bool:
    """False for a script that the embedder lacks. A stray symbol or a long tail is no matter."""
    return query.embedder.reads(" ".join(words(query.text[:OPENING_CHARS])))


def measure(embedder: Embedder) -> Scale | None:
    deadline = 2 * settings.QUERY_EMBEDDING_SECONDS
    vectors = embedder.embed([*_PROBES, *_PROBES.values()], deadline_seconds=deadline)
    questions, answers = np.split(vectors, 2)
    cosines = questions @ answers.T
    is_pair = np.eye(len(_PROBES), dtype=bool)
    scale = Scale(float(cosines[~is_pair].mean()), float(cosines[is_pair].mean()))
    return scale if scale.unrelated < _CONSTANT else None

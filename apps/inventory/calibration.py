"""Puts every embedder's cosines on one scale, so that one set of weights serves them all."""

import logging
from dataclasses import dataclass

import numpy as np
from django.conf import settings

from apps.inventory.relevance import Scores
from apps.providers.types import Embedder, ModelError

logger = logging.getLogger(__name__)

# Below this gap an embedder cannot tell an answer from a stranger, and only terms are compared.
_SMALLEST_GAP = 0.04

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

    def closeness(self, cosines: Scores) -> Scores:
        return (cosines - self.unrelated) / (self.related - self.unrelated)

    def cosine(self, closeness: float) -> float:
        return self.unrelated + closeness * (self.related - self.unrelated)


_MINILM = Scale(unrelated=0.02, related=0.53, is_english_only=True)
_measured: dict[str, Scale | None] = {}


def scale_of(embedder: Embedder) -> Scale | None:
    """Measures an unknown embedder once a process. None if its vectors are of no use."""
    if "all-minilm-l6-v2" in embedder.id.lower():
        return _MINILM
    if embedder.id not in _measured:
        try:
            _measured[embedder.id] = measure(embedder)
        except ModelError as error:
            logger.warning("Could not calibrate the embedder: %s", error.code)
    return _measured.get(embedder.id)


def presumed_scale(embedder_id: str) -> Scale:
    """The best guess that needs no embedding."""
    return _measured.get(embedder_id) or _MINILM


def measure(embedder: Embedder) -> Scale | None:
    deadline = settings.QUERY_EMBEDDING_SECONDS
    vectors = embedder.embed([*_PROBES, *_PROBES.values()], deadline_seconds=deadline)
    questions, answers = np.split(vectors, 2)
    cosines = questions @ answers.T
    is_pair = np.eye(len(_PROBES), dtype=bool)
    scale = Scale(float(cosines[~is_pair].mean()), float(cosines[is_pair].mean()))
    return scale if scale.related - scale.unrelated >= _SMALLEST_GAP else None

"""Checks what a model wrote for an entry against that entry and against the others."""

from collections.abc import Iterable

import numpy as np

from apps.answercache.faq.content import has_words
from apps.answercache.faq.wordings import served_wordings
from apps.answercache.matching import pairs, thin_entries
from apps.answercache.matching.faq_training import NEAR
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqEntry
from apps.core.text import one_line
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query
from apps.providers.types import EmbedderUnavailable

_LONGEST = 300
_NEIGHBOURS = 4
# A phrasing must be this much nearer to its own entry than to any other.
_LEAD = 0.05


class Vetter:
    def __init__(self, entry: FaqEntry) -> None:
        self._question = Query(entry.question_text)
        if self._question.gist is None:
            raise EmbedderUnavailable("The embedder gave no vector.")
        self._vector = self._question.gist
        embedder_id = self._question.embedder.id
        self._scale = scale_named(embedder_id)
        served = served_wordings(embedder_id)
        self._taken = {wording.hash for wording in served}
        usable = [each for each in served if each.vector is not None and not each.is_counter]
        self._rivals = [each for each in usable if each.entry_id != str(entry.pk)]
        self._rival_vectors = np.array([each.vector for each in self._rivals])

    @property
    def neighbours(self) -> list[str]:
        """The other entries' nearest wordings, for the model to keep clear of."""
        nearest = np.argsort(-self._to_rivals(self._question))[:_NEIGHBOURS]
        return [self._rivals[row].text for row in nearest]

    def phrasings(self, texts: Iterable[str]) -> list[Query]:
        return list(filter(self._is_this_entrys, self._new(texts)))

    def counter_examples(self, texts: Iterable[str]) -> list[Query]:
        verdicts = (
            (each, pairs.compare(self._question, each).verdict) for each in self._new(texts)
        )
        return [each for each, verdict in verdicts if verdict is not Verdict.SAME]

    def _new(self, texts: Iterable[str]) -> list[Query]:
        found = []
        for query in map(Query, filter(has_words, map(one_line, texts))):
            is_usable = len(query.text) <= _LONGEST and query.gist is not None
            if is_usable and query.hash not in self._taken:
                self._taken.add(query.hash)
                found.append(query)
        return found

    def _is_this_entrys(self, query: Query) -> bool:
        assert query.gist is not None
        own = float(self._scale.standard(float(query.gist @ self._vector)))
        if own < max(NEAR, self._to_rivals(query).max(initial=0) + _LEAD):
            return False
        objection = thin_entries.find_objection(
            self._question, query, own, strictness=0, allowance=pairs.Allowance()
        )
        return objection is None

    def _to_rivals(self, query: Query) -> np.ndarray:
        if not self._rivals:
            return np.empty(0)
        return np.asarray(self._scale.standard(self._rival_vectors @ query.gist))

"""The awareness scan: which documents bear on a question, from the inventory alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from django.conf import settings

from apps.core.versions import Versions, read_versions
from apps.inventory.awareness import meaning, relevance
from apps.inventory.awareness.catalogue import Catalogue, catalogue_of
from apps.inventory.awareness.relevance import Evidence, Scores
from apps.inventory.awareness.segments import Card
from apps.language.keywords import is_foreign
from apps.language.remembering import LONGEST_REMEMBERED
from apps.language.sentences import sentences
from apps.providers.embedding.scale import DEFAULT_SCALE, OPENING_CHARS, scale_for
from apps.providers.query import Query

MAX_DOCUMENTS = 20

# The log-odds from which a document is worth raising, if the wording gives another reason to.
_RELATED_FROM = -1.5
_LONG_MESSAGE_CHARS = 300


@dataclass(frozen=True)
class RelevantDocument(Card):
    score: float


@dataclass(frozen=True)
class Survey:
    """Each list is best first. `related` has a lower bar, so it starts with `relevant`."""

    document_count: int = 0
    relevant: list[RelevantDocument] = field(default_factory=list)
    related: list[RelevantDocument] = field(default_factory=list)
    mentioned: list[RelevantDocument] = field(default_factory=list)


def survey(*, user_id: int, query: Query, versions: Versions) -> Survey:
    if versions.vault == 0:
        return Survey()
    catalogue = catalogue_of(user_id, versions, query.embedder.id)
    if not catalogue.cards:
        return Survey()
    if len(query.text) > LONGEST_REMEMBERED or query.vector is None:
        return _survey(catalogue, query)
    asked = query.text, hash(query.vector.tobytes()), settings.AWARENESS_MARGIN
    found: Survey | None = catalogue.surveys.get(asked)
    if found is None:
        found = _survey(catalogue, query)
        # One that was made while the embedder was down is not worth keeping.
        if scale_for(query):
            catalogue.remember(asked, found)
    return found


def _survey(catalogue: Catalogue, query: Query) -> Survey:
    evidence = gather_evidence(catalogue, query)
    odds = _facet_odds(catalogue, query, evidence)
    is_within_reach = (evidence.closeness >= meaning.lowest_bar(len(odds))).any()
    # One that is far from every facet may be on the vault's subject, but on nothing that it says.
    if is_within_reach or scale_for(query) is not DEFAULT_SCALE:
        odds += relevance.relief(evidence, float(odds.max()))
    if _is_near(catalogue, query, evidence):
        odds = np.maximum(odds, relevance.by_meaning(evidence))
    odds = catalogue.best_by_document(odds) - settings.AWARENESS_MARGIN
    related = _related(catalogue, odds)
    return Survey(
        document_count=len(catalogue.cards),
        relevant=related[: np.count_nonzero(odds > 0)],
        related=related,
        mentioned=_best(catalogue, odds, catalogue.named_in(query.text)),
    )


def is_near_in_meaning(*, user_id: int, query: Query) -> bool:
    """Whether some document bears on it, whatever words they share."""
    catalogue = catalogue_of(user_id, read_versions(user_id), query.embedder.id)
    return bool(catalogue.cards) and _is_near(catalogue, query, gather_evidence(catalogue, query))


def documents_on(catalogue: Catalogue, topic: Query) -> list[RelevantDocument]:
    """Held to the full bar: that a vault is on medicine does not put it on every disease."""
    odds = catalogue.best_by_document(relevance.log_odds(gather_evidence(catalogue, topic)))
    return _related(catalogue, odds - settings.AWARENESS_MARGIN)


def gather_evidence(catalogue: Catalogue, query: Query) -> Evidence:
    scale = scale_for(query)
    if scale is None or query.vector is None or not scale.tells_answers:
        return catalogue.evidence(query.text)
    # To an English-only embedder, any two German texts look alike.
    if scale.is_english_only and is_foreign(query.text[:OPENING_CHARS]):
        return catalogue.evidence(query.text)
    evidence = catalogue.evidence(query.text, catalogue.closeness(query.vector, scale))
    return evidence if scale is DEFAULT_SCALE else relevance.without_background(evidence)


def _is_near(catalogue: Catalogue, query: Query, evidence: Evidence) -> bool:
    if (scale := scale_for(query)) is None:
        return False
    return bool((evidence.closeness >= catalogue.meaning_bar(query.text, scale)).any())


def _facet_odds(catalogue: Catalogue, query: Query, evidence: Evidence) -> Scores:
    odds = relevance.log_odds(evidence)
    if len(query.text) < _LONG_MESSAGE_CHARS:
        return odds
    # A long preamble drowns the question, which usually comes last.
    last_line = query.text[-_LONG_MESSAGE_CHARS:].rpartition("\n")[2]
    closing = "".join(sentences(last_line)[-1:]).rpartition(": ")[2]
    return np.maximum(odds, relevance.log_odds(catalogue.evidence(closing)))


def _related(catalogue: Catalogue, odds: Scores) -> list[RelevantDocument]:
    return _best(catalogue, odds, np.flatnonzero(odds > _RELATED_FROM).tolist())


def _best(catalogue: Catalogue, odds: Scores, places: Iterable[int]) -> list[RelevantDocument]:
    ranked = sorted(places, key=lambda place: (odds.item(place), place), reverse=True)
    return [
        RelevantDocument(**vars(catalogue.cards[at]), score=relevance.probability(odds.item(at)))
        for at in ranked[:MAX_DOCUMENTS]
    ]

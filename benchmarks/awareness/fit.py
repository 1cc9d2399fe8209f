"""Fits the weights in `apps/inventory/awareness/relevance.py`, on the tuning half alone."""

from collections.abc import Callable

import numpy as np

from apps.core.versions import read_versions
from apps.inventory.awareness import relevance
from apps.inventory.awareness.catalogue import catalogue_of
from apps.inventory.awareness.scan import gather_evidence
from apps.providers.query import Query
from benchmarks.awareness.accuracy import without_vector
from benchmarks.awareness.vaults import TUNING, Case, Trial
from benchmarks.regression import logistic_regression

# Most questions need no vault, so a false offer weighs more than a missed one.
_FALSE_OFFER_COST = 3.0
_RIDGE = 5e-4


def report(trials: list[Trial]) -> None:
    """Each question's best facet is chosen by the present weights; repeat until they settle."""
    print("WITH_VECTORS =", _fit(trials, lambda query: query))
    print("TERMS_ONLY =", _fit(trials, without_vector))


def _fit(trials: list[Trial], ask: Callable[[Query], Query]) -> relevance.Weights:
    rows, labels, shares = [], [], []
    for trial in trials:
        for cases, label in ((trial.answerable[TUNING], 1), (trial.general[TUNING], 0)):
            rows += [_best_facet(case, ask) for case in cases]
            labels += [label] * len(cases)
            shares += [(1 if label else _FALSE_OFFER_COST) / len(cases)] * len(cases)
    weights = logistic_regression(np.nan_to_num(rows), np.array(labels), np.array(shares), _RIDGE)
    return relevance.Weights(*weights.round(2).tolist())


def _best_facet(case: Case, ask: Callable[[Query], Query]) -> list[float]:
    """The features of the right documents' best facet, or for a general question of any."""
    catalogue = catalogue_of(case.user_id, read_versions(case.user_id), case.query.embedder.id)
    evidence = gather_evidence(catalogue, ask(case.query))
    odds = relevance.log_odds(evidence)
    if case.right_documents:
        is_right = [card.id in case.right_documents for card in catalogue.cards]
        counts = [count for each in catalogue.segments.values() for count in each.facet_counts]
        odds = np.where(np.repeat(is_right, counts), odds, -np.inf)
    best = odds.argmax()
    features = [*relevance.facet_features(evidence), relevance.on_subject(evidence)]
    return [np.broadcast_to(f, odds.shape)[best] for f in features]

"""Prints the weights of `apps/answercache/matching/faq_evidence.py`, from the tuning queries.

    python -m benchmarks.faq.fit --data FOLDER

It reads only sets whose terms allow it: BANKING77, CLINC150 and HINT3.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import django
import numpy as np

from apps.answercache.matching import faq_model
from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE, Weights
from apps.answercache.matching.faq_model import Example, FaqModel
from apps.answercache.matching.faq_training import NEAR
from apps.providers.query import Query
from benchmarks import harness
from benchmarks.faq.data import Faq, read_faq
from benchmarks.regression import logistic_regression

MOST_QUERIES = 600
# Real customers' words count for more than crowd workers'.
REAL_TRAFFIC = 3
RIDGE = 3e-4


def tuning_faqs(data: Path) -> Iterator[tuple[Faq, float]]:
    for name in ("banking77", "clinc150"):
        whole = read_faq(data, name, is_held_out=False)
        for faq in (whole, *map(whole.with_wordings, (1, 3, 10))):
            yield from ((faq, 1), (faq.without_a_third(), 1))
    for name in ("hint3-powerplay11", "hint3-sofmattress"):
        whole = read_faq(data, name, is_held_out=False)
        yield from ((whole, REAL_TRAFFIC), (whole.with_wordings(1), 1))


def fitted(faq: Faq) -> FaqModel:
    """An entry's id is its answer."""
    examples = [
        Example(row["answer"], text, Query(text).gist)
        for row in faq.entries
        for text in (row["question"], *row["phrasings"])
    ]
    answers = {row["answer"]: Query(row["answer"]).vector for row in faq.entries}
    return faq_model.fit(examples, 0.02, embedder_id=Query("").embedder.id, answers=answers)


def samples(faq: Faq, importance: float) -> np.ndarray:
    """For each near query: its features, its two labels, and its weight in each regression."""
    model, rows = fitted(faq), []
    for query in faq.queries[:MOST_QUERIES]:
        best = model.candidates(Query(query["question"]).gist, CAUTIOUS_SHARE)[0]
        if best.evidence.similarity >= NEAR:
            labels = query["answer"] is not None, best.entry_id == query["answer"]
            rows.append([*best.evidence.features, *labels])
    table = np.array(rows)
    has_entry = table[:, -2].astype(bool)
    as_entry = importance * has_entry / has_entry.sum()
    as_none = importance * ~has_entry / max((~has_entry).sum(), 1)
    has_both = (~has_entry).mean() > 0.1
    return np.column_stack([table, (as_entry + as_none) * has_both, as_entry])


def main() -> None:
    data = harness.arguments(__doc__).parse_args().data
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    table = np.vstack([samples(*each) for each in tuning_faqs(data)])
    features, labels, shares = table[:, :-4], table[:, -4:-2].T, table[:, -2:].T
    names = {"HAS_AN_ENTRY": 4, "IS_THE_ENTRY": len(Weights._fields)}
    for (name, width), label, share in zip(names.items(), labels, shares, strict=True):
        weights = logistic_regression(features[:, :width], label, share / share.sum(), RIDGE)
        print(f"{name} = Weights{tuple(weights.round(1).tolist())}")


if __name__ == "__main__":
    main()

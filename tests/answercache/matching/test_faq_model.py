import json
from pathlib import Path

import numpy as np
import pytest

from apps.answercache import faq
from apps.answercache.faq import traffic
from apps.answercache.matching import faq_evidence
from apps.answercache.matching.faq_model import Example, FaqModel, fit
from apps.answercache.matching.faq_ranking import rank
from apps.answercache.matching.verdicts import Verdict
from apps.core.vectors import unit
from apps.providers import registry
from apps.providers.query import Query
from tests.answercache.matching.cases import LOOKALIKES

INTERN_LEAVE = [
    "How much leave do interns get?",
    "What is the leave allowance for interns?",
    "How many days off does an intern have?",
    "Do interns get paid holiday?",
    "How much vacation can an intern take?",
    "What annual leave are interns entitled to?",
]


def examples(entry_id, questions, *, is_counter=False):
    texts = [question.replace("{assistant}", "OSQR") for question in questions]
    return [Example(entry_id, text, Query(text).vector, is_counter) for text in texts]


def fitted(rows, budget=0.02):
    return fit(rows, budget, embedder_id=registry.embedder().id)


@pytest.fixture(scope="module")
def builtin():
    entries = json.loads(Path(faq.__file__).with_name("builtin.json").read_text(encoding="utf-8"))
    rows = []
    for entry in entries:
        rows += examples(entry["question"], [entry["question"], *entry["phrasings"]])
        rows += examples(entry["question"], entry["counter_examples"], is_counter=True)
    return rows


@pytest.mark.parametrize(
    ("question", "entry"),
    [
        ("Where can I upload a PDF?", "How do I upload documents?"),
        ("Do you have access to the web?", "Can you search the web?"),
        ("Which LLM do you use?", "What AI models do you use?"),
    ],
)
def test_a_new_phrasing_finds_its_entry_after_a_round_trip(builtin, question, entry):
    ranking = rank(FaqModel.from_bytes(fitted(builtin).to_bytes()), Query(question))

    assert (ranking.verdict, ranking.candidates[0].entry_id) == (Verdict.SAME, entry)
    assert len({candidate.entry_id for candidate in ranking.candidates}) == 5


@pytest.mark.parametrize(
    "question",
    [
        "Who painted the ceiling of the Sistine Chapel?",
        "How do I upload documents to Dropbox?",
        "How do I cancel my gym membership?",
        "Can you generate invoices?",
        "What do my documents say about leave?",
    ],
)
def test_a_question_outside_the_faq_is_not_served(builtin, question):
    assert rank(fitted(builtin), Query(question)).verdict is not Verdict.SAME


@pytest.mark.parametrize("copies", [0, 20])
@pytest.mark.parametrize(("known", "asked"), LOOKALIKES)
def test_a_lookalike_of_an_entry_is_not_served(builtin, known, asked, copies):
    openings = ["Tell me:", "Quick question:", "I was wondering,", "Hi there,", "Just checking:"]
    endings = ["", "Thanks.", "Any idea?", "Please advise."]
    phrasings = [f"{opening} {known} {ending}" for opening in openings for ending in endings]
    model = fitted(builtin + examples("new", [known, *phrasings[:copies]]))

    assert rank(model, Query(asked)).verdict is not Verdict.SAME


def test_another_subject_in_other_words_is_not_served(builtin):
    model = fitted(builtin + examples("leave", INTERN_LEAVE))

    assert rank(model, Query("How many days of leave does an intern get?")).verdict is Verdict.SAME
    assert rank(model, Query("How many days of leave does a trainee get?")).verdict != Verdict.SAME


def test_entries_of_one_phrasing_serve_their_own_rewordings_only():
    lock, unlock = LOOKALIKES[4]
    model = fitted(examples("lock", [lock]) + examples("unlock", [unlock]))

    for entry in ("lock", "unlock"):
        ranking = rank(model, Query(f"How can I {entry} a shared folder?"))
        assert (ranking.verdict, ranking.candidates[0].entry_id) == (Verdict.SAME, entry)
    assert rank(model, Query("How do I rename a shared folder?")).verdict is not Verdict.SAME


def test_a_counter_example_stops_its_rewordings(builtin):
    rows, asked = builtin + examples("leave", INTERN_LEAVE), "Can an intern take paid leave?"
    counter = examples("leave", ["Can interns take paid leave?"], is_counter=True)

    assert rank(fitted(rows), Query(asked)).verdict is not Verdict.DIFFERENT
    assert rank(fitted(rows + counter), Query(asked)).verdict is Verdict.DIFFERENT


def test_an_excluded_entry_does_not_pass_its_question_on(builtin):
    ranking = rank(
        fitted(builtin), Query("What's Council mode?"), exclude={"What is Council mode?"}
    )

    assert ranking.verdict is Verdict.DIFFERENT


def test_full_strictness_serves_nothing(builtin):
    ranking = rank(fitted(builtin), Query("Where can I upload a PDF?"), strictness=1)

    assert ranking.verdict is Verdict.UNSURE


def test_an_empty_faq_or_another_embedders_matches_nothing(builtin):
    empty = FaqModel.from_bytes(fitted([]).to_bytes())
    foreign = fit(builtin, 0.02, embedder_id="openai:other")

    assert rank(empty, Query("What is Council mode?")).candidates == ()
    assert rank(foreign, Query("What is Council mode?")).candidates == ()


def clusters(entries, per_entry, seed):
    """Overlapping clouds of vectors, in turns of one for each entry."""
    centres = np.random.default_rng(0).normal(size=(entries, 24)) + 1
    labels = np.tile(np.arange(entries), per_entry)
    noise = np.random.default_rng(seed).normal(scale=0.95, size=(len(labels), 24))
    return unit(centres[labels] + noise), labels


def clustered_model(entries, budget=0.02):
    vectors, labels = clusters(40, 30, seed=1)
    rows = [Example(str(n), "", vector) for vector, n in zip(vectors, labels, strict=True)]
    return fitted([row for row in rows if int(row.entry_id) < entries], budget)


def outcomes(model):
    """Of new questions on all 40 subjects: whether each served one is right, and the estimate."""
    needed, count, total, served = faq_evidence.needed_odds(model.error_budget), 0, 0, []
    for vector, truth in zip(*clusters(40, 50, seed=2), strict=True):
        best = model.candidates(vector, traffic.estimate(count, total))[0]
        count, total = count + 1, total + traffic.shortfall(best.evidence.fit, model.expectation)
        if np.log(best.score / (1 - best.score)) > needed:
            served.append(best.entry_id == str(truth))
    return served, traffic.estimate(count, total)


def test_it_keeps_to_its_budget_on_new_questions():
    served, share = outcomes(clustered_model(40))

    assert len(served) > 500
    assert np.mean(served) >= 0.98
    assert share < 0.1


def test_it_grows_cautious_when_many_questions_have_no_entry():
    served, share = outcomes(clustered_model(20))

    assert share > 0.4
    assert np.mean(served) >= 0.95


def test_a_budget_of_zero_is_honoured():
    assert outcomes(clustered_model(40, budget=0))[0] == []

import json
from pathlib import Path

import numpy as np
import pytest

from apps.answercache import faq
from apps.answercache.matching import faq_training
from apps.answercache.matching.faq_model import Example, FaqModel, fit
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
    ranking = FaqModel.from_bytes(fitted(builtin).to_bytes()).rank(Query(question))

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
    assert fitted(builtin).rank(Query(question)).verdict is not Verdict.SAME


@pytest.mark.parametrize("copies", [0, 20])
@pytest.mark.parametrize(("known", "asked"), LOOKALIKES)
def test_a_lookalike_of_an_entry_is_not_served(builtin, known, asked, copies):
    openings = ["Tell me:", "Quick question:", "I was wondering,", "Hi there,", "Just checking:"]
    endings = ["", "Thanks.", "Any idea?", "Please advise."]
    phrasings = [f"{opening} {known} {ending}" for opening in openings for ending in endings]
    model = fitted(builtin + examples("new", [known, *phrasings[:copies]]))

    assert model.rank(Query(asked)).verdict is not Verdict.SAME


def test_another_subject_in_other_words_is_not_served(builtin):
    model = fitted(builtin + examples("leave", INTERN_LEAVE))

    assert model.rank(Query("How many days of leave does an intern get?")).verdict is Verdict.SAME
    assert model.rank(Query("How many days of leave does a trainee get?")).verdict != Verdict.SAME


def test_entries_of_one_phrasing_serve_their_own_rewordings_only():
    lock, unlock = LOOKALIKES[4]
    model = fitted(examples("lock", [lock]) + examples("unlock", [unlock]))

    for entry in ("lock", "unlock"):
        ranking = model.rank(Query(f"How can I {entry} a shared folder?"))
        assert (ranking.verdict, ranking.candidates[0].entry_id) == (Verdict.SAME, entry)
    assert model.rank(Query("How do I rename a shared folder?")).verdict is not Verdict.SAME
    assert model.calibration.precision is None


def test_a_counter_example_stops_its_rewordings(builtin):
    rows, asked = builtin + examples("leave", INTERN_LEAVE), "Can an intern take paid leave?"
    counter = examples("leave", ["Can interns take paid leave?"], is_counter=True)

    assert fitted(rows).rank(Query(asked)).verdict is not Verdict.DIFFERENT
    assert fitted(rows + counter).rank(Query(asked)).verdict is Verdict.DIFFERENT


def test_an_excluded_entry_does_not_pass_its_question_on(builtin):
    ranking = fitted(builtin).rank(Query("What's Council mode?"), exclude={"What is Council mode?"})

    assert ranking.verdict is Verdict.DIFFERENT


def test_full_strictness_serves_nothing(builtin):
    ranking = fitted(builtin).rank(Query("Where can I upload a PDF?"), strictness=1)

    assert ranking.verdict is Verdict.UNSURE


def test_an_empty_faq_or_another_embedders_matches_nothing(builtin):
    empty = FaqModel.from_bytes(fitted([]).to_bytes())
    foreign = fit(builtin, 0.02, embedder_id="openai:other")

    assert empty.rank(Query("What is Council mode?")).candidates == ()
    assert foreign.rank(Query("What is Council mode?")).candidates == ()


def clusters(entries, per_entry, seed):
    """Overlapping clouds of vectors, in turns of one for each entry."""
    centres = np.random.default_rng(0).normal(size=(entries, 24)) + 1
    labels = np.tile(np.arange(entries), per_entry)
    noise = np.random.default_rng(seed).normal(scale=0.95, size=(len(labels), 24))
    return unit(centres[labels] + noise), labels


def test_the_chosen_threshold_keeps_to_its_budget_on_new_questions():
    vectors, labels = clusters(40, 30, seed=1)
    asked, truths = clusters(40, 50, seed=2)

    weights, threshold = faq_training.train(vectors, labels, labels < 0, 0.02)

    cosines = asked @ vectors.T
    nearest = np.stack([cosines[:, labels == entry].max(axis=1) for entry in range(40)], axis=1)
    scores = faq_training.confidence(faq_training.kernel(cosines) @ weights, nearest)
    is_served, is_right = scores.max(axis=1) >= threshold.score, scores.argmax(axis=1) == truths
    assert is_right.mean() < 0.98 <= is_right[is_served].mean()
    assert np.mean(is_served & is_right) == pytest.approx(threshold.coverage, abs=0.05)


def test_a_budget_of_zero_is_honoured():
    vectors, labels = clusters(10, 30, seed=1)

    assert faq_training.train(vectors, labels, labels < 0, 0)[1].score > 1

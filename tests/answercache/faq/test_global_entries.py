import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.answercache.faq import fitting, services
from apps.answercache.faq.writing import Stamp
from apps.answercache.lookup.explain import explain
from apps.answercache.models import FaqFit, Phrasing, PhrasingKind
from apps.core.modes import Mode
from tests.answercache.factories import (
    EXPORT,
    EXPORT_LOOSELY,
    EXPORT_REWORDED,
    add_wordings,
    edit,
    find,
    fitted_model,
    published,
    triggers,
)


def refit():
    return fitting.refit(now=timezone.now())


@pytest.fixture(params=["before the refit", "after the refit"])
def settle(request, db):
    """The FAQ must behave the same whether or not the fit has caught up."""
    published("How do I reset my password?")
    refit()
    return refit if request.param == "after the refit" else lambda: None


def test_a_new_entry_serves_its_wordings_and_rewordings(user, settle):
    entry = published(EXPORT, phrasings=["How can I back up everything?"])
    settle()

    asked = [
        EXPORT,
        "how can I back up everything",
        EXPORT_REWORDED,
        "How do I back up everything?",
    ]
    hits = [find(user, question, fingerprint="any") for question in asked]

    assert {(hit.entry_id, hit.is_global) for hit in hits} == {(entry.pk, True)}
    assert [hit.is_exact for hit in hits] == [True, True, False, False]
    assert find(user, "How can I import my notes?") is None


def test_an_edited_answer_and_a_new_phrasing_are_served(user, settle):
    entry = published(EXPORT, "Old.")
    refit()
    assert find(user, EXPORT_REWORDED).answer == "Old."

    add_wordings(entry, PhrasingKind.STAFF, ["How can I back up everything?"])
    edit(entry, answer_text="New.")
    settle()

    for question in (EXPORT, EXPORT_REWORDED, "How do I back up everything?"):
        assert find(user, question).answer == "New."


def test_a_removed_phrasing_is_no_longer_served(user, settle):
    entry = published(EXPORT, phrasings=["How can I close my account?"])
    refit()

    entry.phrasings.filter(kind=PhrasingKind.STAFF).delete()
    edit(entry)
    settle()

    assert find(user, "How do I close my account?") is None


def test_retired_and_unanswered_entries_are_never_served(user, settle):
    retired, unanswered = published(EXPORT), published("How can I close my account?")
    refit()

    services.retire_entries(entry_ids=[retired.pk], stamp=Stamp(None, "", timezone.now()))
    edit(unanswered, is_awaiting_answer=True, answer_text="")
    settle()

    for question in (
        EXPORT,
        EXPORT_REWORDED,
        "How can I close my account?",
        "How do I close my account?",
    ):
        assert find(user, question) is None
    assert triggers(retired) == ["manual"]


def test_a_counter_example_is_never_served_whatever_the_judge_says(user, model, settle):
    model.default = {"verdict": "applies"}
    published(EXPORT, counters=[EXPORT_REWORDED])
    settle()

    assert find(user, EXPORT_REWORDED) is None
    assert find(user, EXPORT)


def test_council_takes_exact_matches_only(user):
    published(EXPORT)

    assert find(user, EXPORT, mode=Mode.COUNCIL)
    assert find(user, EXPORT_REWORDED, mode=Mode.COUNCIL) is None


def test_a_phrasing_of_two_entries_is_no_exact_match_but_a_main_question_is(db):
    published("How do I reset my password?", phrasings=["Help", EXPORT])
    entry = published(EXPORT, phrasings=["Help"])

    assert explain("Help").outcome != "exact"
    assert explain(EXPORT).entry_id == entry.pk


def test_a_refit_follows_edits_of_wordings_and_is_cheap_otherwise(db, worker, settings):
    entry = published(EXPORT)
    worker.drain()
    assert fitted_model().entry_ids == (str(entry.pk),)

    with CaptureQueriesContext(connection) as queries:
        assert not refit()
    assert len(queries) == 2

    edit(entry, category="Only the category changed")
    assert not refit()
    edit(entry, answer_text="The answer changed.")
    assert refit()
    settings.ERROR_BUDGET = 0.01
    assert refit()
    assert FaqFit.objects.get().error_budget == 0.01


def test_a_refit_embeds_wordings_that_were_saved_without_a_vector(user):
    published(EXPORT)
    Phrasing.objects.update(embedding=None, embedder="")
    assert find(user, EXPORT_REWORDED) is None

    refit()

    assert find(user, EXPORT_REWORDED)


def test_explain_names_the_winner_and_writes_nothing(db, model, settle):
    entry = published(EXPORT)
    settle()

    with CaptureQueriesContext(connection) as queries:
        told = [
            explain(q) for q in (EXPORT, EXPORT_REWORDED, EXPORT_LOOSELY, "Why is the sky blue?")
        ]

    assert [each.outcome for each in told] == ["exact", "similar", "unsure", "miss"]
    assert [each.entry_id for each in told] == [entry.pk, entry.pk, entry.pk, None]
    assert told[1].candidates[0].question == EXPORT
    assert all(query["sql"].split()[0] == "SELECT" for query in queries)
    assert not model.requests

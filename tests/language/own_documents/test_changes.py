from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.language.own_documents.changes import days_asked_about

THURSDAY = date(2027, 1, 7)


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("What changed in my documents this week?", 7),
        ("what's new in my vault", 7),
        ("Hi, has anything changed in my files since Monday? Thanks", 3),
        ("Which documents were updated today?", 0),
        ("Which of my notes did I edit yesterday?", 1),
        ("What files have been added in the last 30 days?", 30),
        ("Show me recently modified documents", 7),
        ("Any changes to my documents in the past two weeks?", 14),
        ("This month, what has changed in my notes?", 31),
        ("What did I upload last week?", 14),
        ("Have any of my documents changed in the last 36 hours?", 2),
    ],
)
def test_a_request_for_changes_gives_its_period(question, days):
    assert days_asked_about(question, THURSDAY) == days


@pytest.mark.parametrize(
    "question",
    [
        "What changed in Python this week?",
        "What changed in the lease?",
        "What do my documents say about changes to the rent?",
        "How do I see what changed in my documents?",
        "What changed?",
        "What documents do I need for a new passport?",
    ],
)
def test_other_questions_are_not_taken_for_one(question):
    assert days_asked_about(question, THURSDAY) is None


@given(st.integers(0, 9999), st.sampled_from(["hours", "days", "weeks", "months", "years"]))
def test_any_period_lies_within_the_calendar(count, unit):
    days = days_asked_about(f"What changed in my files in the last {count} {unit}?", THURSDAY)
    assert 0 <= days < THURSDAY.toordinal()


@pytest.mark.parametrize(
    "question", ["What changed in the document?", "Any updates to my file?", "New note"]
)
def test_one_documents_changes_are_not_the_vaults(question):
    assert days_asked_about(question, date(2026, 3, 4)) is None

import pytest
from django.utils import timezone

from apps.answercache.faq import fitting, suggestions
from apps.answercache.models import PhrasingKind
from tests.accounts.factories import UserFactory
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, add_wordings, find, published

NEAR_MISS = "How can I import my notes?"


@pytest.fixture
def entry(db):
    entry = published(EXPORT)
    fitting.refit(now=timezone.now())
    return entry


def ask_as_new_users(question, count):
    return [find(user, question) for user in UserFactory.create_batch(count)]


def test_a_wording_shows_once_three_different_users_have_asked_it(user, other_user, entry):
    for asker in (user, user, other_user):
        find(asker, EXPORT_LOOSELY)
    assert suggestions.pending() == []

    ask_as_new_users(EXPORT_LOOSELY, 1)

    [shown] = suggestions.pending()
    assert (shown.entry_id, shown.text, shown.users) == (entry.pk, EXPORT_LOOSELY, 3)
    assert not shown.is_confirmed


@pytest.mark.parametrize(("verdict", "shown"), [("applies", [True]), ("different", [])])
def test_a_near_miss_is_judged_in_the_background(entry, model, worker, verdict, shown):
    model.default = {"verdict": verdict}

    assert ask_as_new_users(NEAR_MISS, 3) == [None] * 3
    assert not model.requests
    worker.drain()

    assert [each.is_confirmed for each in suggestions.pending()] == shown


def test_wordings_that_the_judge_served_are_suggested_until_staff_add_them(entry, model):
    model.default = {"verdict": "applies"}
    ask_as_new_users(EXPORT_LOOSELY, 3)
    assert [each.text for each in suggestions.pending()] == [EXPORT_LOOSELY]

    add_wordings(entry, PhrasingKind.STAFF, [EXPORT_LOOSELY])

    assert suggestions.pending() == []


def test_a_dismissed_wording_does_not_come_back(entry):
    ask_as_new_users(EXPORT_LOOSELY, 3)
    [shown] = suggestions.pending()

    for _ in range(2):
        suggestions.dismiss(entry_id=shown.entry_id, question_hash=shown.question_hash)
        ask_as_new_users(EXPORT_LOOSELY, 3)

    assert suggestions.pending() == []

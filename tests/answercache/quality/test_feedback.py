from uuid import uuid4

import pytest

from apps.answercache.models import Flag
from apps.core.modes import Mode
from tests.answercache.factories import (
    EXPORT,
    EXPORT_REWORDED,
    cached,
    edit,
    find,
    later,
    published,
    triggers,
    vote,
)

MOVED_ON, ASKED_AGAIN = (
    {"accepted": True, "explicit": False},
    {"accepted": False, "explicit": False},
)
ACCEPTED, WRONG = {"accepted": True}, {"accepted": False}


@pytest.mark.parametrize(
    ("votes", "rate"),
    [
        ([ACCEPTED, ACCEPTED], 1),
        ([MOVED_ON, WRONG], 0),
        ([ACCEPTED, ASKED_AGAIN], 1),
        ([ASKED_AGAIN, MOVED_ON], 0),
        ([WRONG, ACCEPTED], 1),
        ([MOVED_ON, {**ASKED_AGAIN, "is_correction": True}], 0),
    ],
)
def test_an_answer_has_one_vote_and_what_was_said_beats_what_was_inferred(user, votes, rate):
    entry, answer_id = published(EXPORT), uuid4()

    for each in votes:
        vote(user, entry, answer_id=answer_id, **each)

    entry.refresh_from_db()
    assert (entry.vote_count, entry.acceptance_rate) == (1, rate)


def test_the_acceptance_rate_is_over_all_answers(user, other_user):
    entry = published(EXPORT)

    for each in (ACCEPTED, MOVED_ON, MOVED_ON):
        vote(user, entry, **each)
    vote(other_user, entry, **ASKED_AGAIN)

    entry.refresh_from_db()
    assert entry.acceptance_rate == 0.75
    assert find(other_user, EXPORT)


def test_a_correction_invalidates_an_own_entry_and_the_older_one_behind_it(user):
    older = cached(user, EXPORT, mode=Mode.COUNCIL)
    entry = cached(user, EXPORT)

    vote(user, entry, comment="My secret.", **WRONG)

    assert find(user, EXPORT) is None
    assert triggers(entry) == triggers(older) == ["user_correction"]
    assert not Flag.objects.exists()


def test_nobody_can_vote_on_another_users_entry(user, other_user):
    entry = cached(user, EXPORT)

    vote(other_user, entry, **WRONG)

    assert find(user, EXPORT)
    assert not entry.votes.exists()


def test_a_correction_hides_a_global_entry_from_that_user_until_staff_edit_it(user, other_user):
    entry = published(EXPORT)

    vote(user, entry, comment="The menu has moved.", **WRONG)
    vote(user, entry, **WRONG)

    assert [find(user, EXPORT), find(user, EXPORT_REWORDED)] == [None, None]
    assert find(other_user, EXPORT).entry_id == entry.pk
    assert Flag.objects.get().comment == "The menu has moved."

    Flag.objects.update(resolved_at=later())
    cached(user, EXPORT, "Computed in its place.")
    assert find(user, EXPORT).answer == "Computed in its place."
    edit(entry, answer_text="Fixed.")
    assert find(user, EXPORT).answer == "Fixed."

import pytest
from django.db import IntegrityError
from django.utils import timezone

from apps.accounts.services import close_account
from apps.answercache import storing
from apps.core.errors import Conflict, NotFound
from apps.core.modes import Mode
from apps.encyclopedia import selectors, services
from apps.encyclopedia.models import Entry, Status
from tests.accounts.factories import UserFactory
from tests.encyclopedia.factories import (
    ANSWER,
    REWORDED,
    act,
    canonical,
    drafted,
    find_canonical,
    find_draft,
    key_for,
    offered,
)
from tests.vault.factories import indexed_document


def test_staff_see_a_draft_once_it_is_offered(user):
    drafted(user, "What is escrow?")
    entry_id = offered(user)

    assert [entry.pk for entry in selectors.for_staff()] == [entry_id]


def test_staff_see_a_draft_once_three_users_have_asked(user, other_user):
    drafted(user)
    for asker, mode in ((user, Mode.CONTEMPLATE), (user, Mode.QUICK), (other_user, Mode.QUICK)):
        storing.store(key=key_for(asker, mode=mode), answer=ANSWER, now=timezone.now())
    assert not selectors.review_queue().exists()

    storing.store(key=key_for(UserFactory()), answer=ANSWER, now=timezone.now())

    assert [entry.askers for entry in selectors.review_queue()] == [3]


@pytest.mark.parametrize("origin", ["profile", "source", "search"])
def test_a_private_draft_never_reaches_staff(user, other_user, origin):
    for asker in (user, other_user, UserFactory()):
        document = indexed_document(asker, "Diary", "Rye needs a long rise.")
        made_from = {
            "profile": {"is_private": True},
            "source": {"sources": [document]},
            "search": {"searched_vault": True},
        }
        entry_id = drafted(asker, **made_from[origin])

    assert Entry.objects.count() == 3
    assert not selectors.for_staff().exists()
    for service in (services.share, services.approve, services.reject, services.retire):
        with pytest.raises(NotFound):
            act(service, entry_id)
    with pytest.raises(NotFound):
        canonical(entry_id=entry_id)


@pytest.mark.parametrize("change", [{"is_offered": True}, {"is_shared": True}, {"owner": None}])
def test_the_database_keeps_a_private_draft_private(user, change):
    drafted(user, is_private=True)

    with pytest.raises(IntegrityError):
        Entry.objects.update(**change)


def test_a_shared_draft_serves_everyone_under_review(user, other_user):
    act(services.share, offered(user))

    found = find_draft(other_user, REWORDED, fingerprint="another")

    assert (found.answer, found.needs_review, found.is_global) == (ANSWER, True, True)
    assert find_draft(other_user, mode=Mode.COUNCIL) is None
    assert find_canonical(other_user) is None


def test_approval_is_safe_to_repeat_and_outlives_the_asker(user, other_user):
    entry_id = offered(user)
    offered(other_user, answer="Another way.")

    act(services.approve, entry_id)
    entry = act(services.approve, entry_id)
    close_account(user=user)

    assert (entry.version, entry.integrity, entry.owner) == (1, 1.0, None)
    assert find_canonical(other_user).answer == ANSWER
    assert not selectors.review_queue().exists()


def test_a_draft_on_a_known_topic_becomes_its_next_version(user):
    entry = canonical()
    entry_id = offered(user, answer="Press E.")
    with pytest.raises(Conflict):
        act(services.share, entry_id)
    assert find_canonical(user).answer == ANSWER

    approved = act(services.approve, entry_id)

    assert (approved.pk, approved.version) == (entry.pk, 2)
    assert find_canonical(user).answer == "Press E."


def test_a_rejected_draft_serves_nobody(user):
    entry_id = offered(user)

    assert act(services.reject, entry_id).status == Status.RETIRED
    assert find_draft(user) is None
    assert not selectors.for_staff().exists()


def test_an_edit_drops_the_score_of_the_old_text(user):
    entry = canonical(answer="Press E.", entry_id=offered(user), publish=False)

    assert (entry.owner, entry.integrity, entry.integrity_parts) == (None, None, {})

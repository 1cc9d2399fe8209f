from datetime import timedelta

import pytest
from django.utils import timezone

from apps.accounts.services import close_account, set_profile
from apps.answercache import storing
from apps.answercache.invalidation import topics
from apps.answercache.types import Options
from apps.compat.layer_one import withdraw
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.encyclopedia import lookup, selectors, services
from apps.encyclopedia.models import Entry
from apps.vault.services import delete_document
from tests.encyclopedia.factories import (
    ANSWER,
    QUESTION,
    REWORDED,
    act,
    canonical,
    drafted,
    find_draft,
    key_for,
    look_up,
    offered,
)
from tests.vault.factories import indexed_document, pending_replacement

DEPOSIT = "How much is the deposit on the flat?"


@pytest.fixture
def lease(user):
    return indexed_document(user, "Lease", "The deposit on the flat is 800 euros.")


def test_a_draft_serves_its_asker_alone_and_is_flagged(user, other_user):
    drafted(user)

    assert (find_draft(user).answer, find_draft(user).needs_review) == (ANSWER, True)
    assert not find_draft(user, REWORDED).is_exact
    assert find_draft(other_user) is None
    assert read_versions(user.pk).encyclopedia == 0


@pytest.mark.parametrize(
    ("request_options", "is_served"),
    [
        ({"mode": Mode.QUICK}, True),
        ({"mode": Mode.COUNCIL}, False),
        ({"fingerprint": "french"}, False),
        ({"domain": "law"}, False),
        ({"question": "How can I import my notes?"}, False),
        ({"options": Options(include_own=False)}, False),
        ({"options": Options(min_confidence=0.99)}, False),
    ],
    ids=str,
)
def test_a_draft_is_bound_to_its_context(user, request_options, is_served):
    drafted(user, score=0.96)

    assert bool(find_draft(user, **request_options)) == is_served


def test_both_gates_are_settings(user, settings):
    assert drafted(user, score=0.94) is None

    settings.DRAFT_WRITE_GATE = 0
    assert drafted(user, score=0.92)
    assert find_draft(user) is None

    settings.DRAFT_SERVE_GATE = 0.92
    assert find_draft(user).confidence == 0.92


def test_a_user_without_drafts_costs_one_query(user, other_user, django_assert_num_queries):
    drafted(other_user)
    key = key_for(user)

    with django_assert_num_queries(1):
        assert look_up(lookup.DRAFT, key) is None
    assert "vector" not in vars(key.query)


def test_a_question_about_today_makes_no_draft(user):
    assert drafted(user, "What is due today?") is None


@pytest.mark.parametrize(("days", "is_served"), [(30, True), (70, False), (91, False)])
def test_a_draft_decays_like_a_cached_answer(user, days, is_served):
    drafted(user)

    assert bool(find_draft(user, now=timezone.now() + timedelta(days=days))) == is_served


def test_an_old_draft_needs_the_judges_word(user, model):
    drafted(user)
    model.say({"verdict": "outdated"})

    assert find_draft(user, now=timezone.now() + timedelta(days=10)) is None


@pytest.mark.parametrize(
    "end",
    [
        lambda user, pk, now: services.report_wrong(
            user_id=user.pk, entry_id=pk, comment="", now=now
        ),
        lambda user, _, now: withdraw(user_id=user.pk, question=QUESTION, now=now),
        lambda user, _, now: withdraw(user_id=user.pk, question="?", answer=ANSWER, now=now),
        lambda user, _, now: storing.store(key=key_for(user), answer="Press E.", now=now),
        lambda user, _, now: drafted(user, answer="Press E.", score=0.1),
        lambda user, _, now: topics.invalidate_all(user_id=user.pk, now=now),
    ],
    ids=["reported", "withdrawn", "by answer", "newer", "newer and weak", "invalidated"],
)
def test_a_draft_ends_with_the_answer_that_it_copies(user, other_user, end):
    storing.store(key=key_for(user), answer=ANSWER, now=timezone.now())
    entry_id = drafted(user)
    drafted(other_user)
    assert find_draft(user)

    end(user, entry_id, timezone.now())

    assert (find_draft(user), find_draft(user, REWORDED)) == (None, None)
    assert find_draft(other_user)


def test_nobody_else_can_end_a_draft(user, other_user):
    entry_id = drafted(user)

    services.report_wrong(user_id=other_user.pk, entry_id=entry_id, comment="", now=timezone.now())

    assert find_draft(user).article_id == entry_id


def test_a_changed_source_ends_the_draft_with_celery_stopped(user, lease):
    citation = {"number": 1, "document_id": lease.pk, "excerpt": "800 euros"}
    drafted(user, DEPOSIT, "800 euros [1].", citations=[citation])
    assert find_draft(user, DEPOSIT).source_document_ids == [lease.pk]

    pending_replacement(lease, "The deposit on the flat is 950 euros.")

    assert find_draft(user, DEPOSIT) is None


def test_a_deleted_source_erases_even_a_retired_draft(user, lease):
    drafted(user, DEPOSIT, "800 euros.", sources=[lease])
    pending_replacement(lease, "The deposit on the flat is 950 euros.")

    delete_document(user_id=user.pk, document_id=lease.pk)

    assert not Entry.objects.exists()


def test_a_new_document_ends_only_its_owners_drafts_on_its_topic(user, other_user):
    drafted(user)
    for asker in (user, other_user):
        drafted(asker, DEPOSIT, "Usually a month's rent.")

    indexed_document(user, "Lease", "The deposit on the flat is 800 euros.")

    assert find_draft(user, DEPOSIT) is None
    assert find_draft(user)
    assert find_draft(other_user, DEPOSIT)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda user: indexed_document(user, "Guide", "Notes cannot be exported."),
        lambda user: set_profile(user=user, summary="Writes in French."),
        lambda user: canonical(REWORDED),
        lambda user: close_account(user=type(user).objects.get(pk=user.pk)),
    ],
    ids=["upload", "profile", "published", "account closed"],
)
def test_no_draft_is_written_if_its_ground_moved(user, meanwhile):
    key = key_for(user)

    meanwhile(user)

    assert drafted(user, key=key) is None


def test_another_users_document_is_no_source(other_user, lease):
    assert drafted(other_user, sources=[lease]) is None


def test_a_user_keeps_only_the_newest_drafts(user, settings):
    settings.CACHE_USER_LIMIT = 2
    for number in range(3):
        drafted(user, f"What is rule {number}?")

    exported = selectors.export(user.pk)["drafts"]

    assert [draft["question"] for draft in exported] == ["What is rule 1?", "What is rule 2?"]


def test_a_draft_whose_answer_was_invalidated_is_neither_listed_nor_reviewed(user):
    offered(user)

    topics.invalidate_all(user_id=user.pk, now=timezone.now())

    assert not selectors.for_reader(user.pk, timezone.now()).exists()
    assert not selectors.for_staff().exists()
    assert [draft["status"] for draft in selectors.export(user.pk)["drafts"]] == ["retired"]


def test_a_draft_that_staff_took_over_outlives_its_cache_entry(user, other_user):
    act(services.share, offered(user))

    storing.store(key=key_for(user), answer="Press E.", now=timezone.now())

    assert find_draft(other_user).answer == ANSWER


def test_calling_a_draft_wrong_ends_its_cache_entry_too(user):
    services.report_wrong(user_id=user.pk, entry_id=drafted(user), comment="", now=timezone.now())

    assert not user.cached_answers.filter(is_valid=True).exists()

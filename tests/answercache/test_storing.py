from uuid import uuid4

import pytest
from django.db import IntegrityError
from django.utils import timezone

from apps.accounts.services import close_account, set_profile
from apps.answercache import storing
from apps.answercache.models import AnswerCache
from apps.answercache.quality import hits
from apps.core.models import Version
from tests.answercache.factories import (
    EXPORT,
    FaqEntryFactory,
    cached,
    find,
    key_for,
    later,
    published,
)
from tests.vault.factories import indexed_document, pending_replacement


def store(key, answer="An answer.", **facts):
    return storing.store(key=key, answer=answer, now=timezone.now(), **facts)


def test_storing_again_replaces_the_entry_of_the_same_key(user):
    cached(user, EXPORT, "Old.")
    cached(user, EXPORT.upper(), "New.")

    assert list(user.cached_answers.values_list("answer_text", flat=True)) == ["New."]


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [("What is due today?", "Rent.", "time_relative"), (EXPORT, " \x00 ", "empty_answer")],
)
def test_what_must_not_be_kept_is_refused(user, question, answer, reason):
    assert store(key_for(user, question), answer).reason == reason
    assert not AnswerCache.objects.exists()


def test_an_answer_is_not_stored_if_a_document_changed_while_it_was_written(user, other_user):
    lease = indexed_document(user, "Lease", "The deposit is 800 euros.")
    mine, theirs = (
        key_for(user, "What is the deposit?"),
        key_for(other_user, "What is the deposit?"),
    )

    pending_replacement(lease, "The deposit is 950 euros.")

    assert store(mine).reason == "vault_changed"
    assert store(theirs).entry_id


def test_an_answer_is_not_stored_if_the_profile_changed(user):
    key = key_for(user, EXPORT)
    set_profile(user=user, summary="Speaks French.")

    assert store(key).reason == "context_changed"


def test_an_unrelated_edit_of_the_faq_does_not_cost_an_answer(user):
    key = key_for(user, EXPORT)
    published("What is the capital of Peru?")

    assert store(key).entry_id == find(user, EXPORT).entry_id


def test_sources_must_be_the_users_own_and_indexed(user, other_user):
    theirs = indexed_document(other_user, "Lease", "The deposit is 500 euros.")
    mine = indexed_document(user, "Lease", "The deposit is 800 euros.")
    pending_replacement(mine, "The deposit is 950 euros.")
    key = key_for(user, "What is the deposit?")

    reasons = [store(key, source_document_ids=[pk]).reason for pk in (theirs.pk, uuid4(), mine.pk)]

    assert reasons == ["unknown_source", "unknown_source", "source_not_indexed"]
    assert store(key, citations=[{"document_id": theirs.pk}]).reason == "unknown_source"


def test_a_cited_document_is_a_source(user):
    lease = indexed_document(user, "Lease", "The deposit is 800 euros.")
    cached(user, "What is the deposit?", citations=[{"number": 1, "document_id": lease.pk}])

    hit = find(user, "What is the deposit?")

    assert hit.source_document_ids == [lease.pk]
    assert hit.citations == [{"number": 1, "document_id": str(lease.pk)}]


def test_the_least_recently_used_entry_goes_first(user, other_user, settings):
    settings.CACHE_USER_LIMIT = 3
    theirs = cached(other_user, "Apples?")
    for question in ("Apples?", "Bridges?", "Comets?"):
        cached(user, question)
    hits.record_hit(hit=find(user, "Apples?"), key=key_for(user, "Apples?"), now=timezone.now())

    cached(user, "Drums?")
    cached(user, "Drums?")

    kept = set(user.cached_answers.values_list("question_text", flat=True))
    assert kept == {"Apples?", "Comets?", "Drums?"}
    assert find(other_user, "Apples?").entry_id == theirs.pk


def test_an_answer_in_flight_leaves_nothing_of_a_closed_account(user):
    key = key_for(user, EXPORT)
    close_account(user=user)

    assert store(key).reason == "account_closed"
    assert not Version.objects.exists()


def test_the_database_keeps_one_valid_global_entry_for_a_question(db):
    FaqEntryFactory(question_text=EXPORT, is_valid=False)
    FaqEntryFactory(question_text=EXPORT)

    with pytest.raises(IntegrityError, match="one_global_entry_per_question"):
        FaqEntryFactory(question_text=EXPORT.lower())


def test_the_same_answer_again_renews_its_entry_with_its_new_sources(user):
    first = cached(user, EXPORT, "Press E.", now=later(days=-60))
    guide = indexed_document(user, "Rye", "Rye needs a long rise.")

    again = cached(user, EXPORT, "Press E.", sources=[guide])

    assert again.pk == first.pk
    assert find(user, EXPORT).confidence == 1
    pending_replacement(guide, "Rye needs a short rise.")
    assert find(user, EXPORT) is None

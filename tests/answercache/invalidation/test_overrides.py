import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.answercache import storing
from apps.answercache.invalidation import overrides
from apps.answercache.models import Override
from apps.core import versions
from tests.answercache.factories import (
    EXPORT,
    EXPORT_LOOSELY,
    EXPORT_REWORDED,
    cached,
    find,
    key_for,
    published,
    triggers,
)


@transaction.atomic
def override(*questions):
    versions.bump_shared("encyclopedia")
    overrides.override_answers(questions=questions, source="staff", now=timezone.now())


@pytest.mark.parametrize("asked", [EXPORT, EXPORT_REWORDED, EXPORT_LOOSELY])
def test_every_users_answer_to_the_question_goes_in_any_wording(user, other_user, asked):
    entries = [cached(who, asked) for who in (user, other_user)]
    cached(user, "Why is the sky blue?")

    override(EXPORT)

    assert [find(user, asked), find(other_user, asked)] == [None, None]
    assert [triggers(entry) for entry in entries] == [["manual"], ["manual"]]
    assert find(user, "Why is the sky blue?")


def test_an_overridden_answer_is_not_reached_by_a_third_wording(user):
    cached(user, EXPORT_REWORDED)
    override(EXPORT)

    assert find(user, "How could I export my notes?") is None


def test_staffs_entry_replaces_what_a_user_had_cached(user):
    cached(user, EXPORT_REWORDED, "Wrong.")
    published(EXPORT, "Right.")

    assert find(user, EXPORT_REWORDED).answer == "Right."


@pytest.mark.parametrize("asked", [EXPORT, EXPORT_REWORDED])
def test_an_answer_begun_before_the_correction_does_not_survive_it(user, asked):
    key = key_for(user, asked)
    override(EXPORT)
    storing.store(key=key, answer="Written before.", now=timezone.now())

    assert find(user, asked) is None


def test_an_answer_written_after_the_correction_lasts_until_the_next(user):
    override(EXPORT)
    cached(user, EXPORT_REWORDED)
    assert find(user, EXPORT_REWORDED)

    override(EXPORT, EXPORT.lower())
    assert find(user, EXPORT_REWORDED) is None
    assert Override.objects.count() == 1


def test_an_entry_is_screened_once(user):
    cached(user, "Why is the sky blue?")
    override(EXPORT)
    find(user, "Why is the sky blue?")

    with CaptureQueriesContext(connection) as queries:
        assert find(user, "Why is the sky blue?")

    assert len(queries) == 2


def test_terms_stand_in_when_the_vectors_are_another_embedders(user):
    cached(user, EXPORT_REWORDED)
    cached(user, "How do I export my contacts and photos?")
    published(EXPORT)
    Override.objects.update(embedder="local:older")

    assert find(user, EXPORT_REWORDED, include_global=False) is None
    assert find(user, "How do I export my contacts and photos?")


def test_a_large_import_takes_no_more_queries_than_one_question(db):
    counts = []
    for size in (1, 600):
        with CaptureQueriesContext(connection) as queries:
            override(*(f"What is feature {number}?" for number in range(size)))
        counts.append(len(queries))

    assert counts[0] == counts[1]

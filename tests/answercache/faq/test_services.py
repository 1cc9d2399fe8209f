from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.answercache.faq import services
from apps.answercache.faq.collisions import find_collisions
from apps.answercache.faq.content import Content
from apps.answercache.models import FaqEntry, Flag
from apps.core.errors import Conflict, Invalid, NotFound
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, cached, vote
from tests.answercache.faq.factories import answer_to, live_contents, saved_entry, stamp


def update(entry, answer, **options):
    content = Content(entry.question_text, answer)
    return services.update_entry(entry_id=entry.pk, content=content, stamp=stamp(), **options)


def test_a_correction_wins_at_once_and_closes_its_flags(user, other_user):
    cached(other_user, EXPORT_REWORDED, "A private guess.")
    entry = saved_entry(EXPORT, "Old.")
    vote(user, entry, accepted=False)
    assert answer_to(user, EXPORT) is None

    update(entry, "New.")

    assert answer_to(user, EXPORT) == answer_to(other_user, EXPORT_REWORDED) == "New."
    assert not Flag.objects.filter(resolved_at=None).exists()


def test_rolling_back_restores_the_content_and_adds_to_the_history(user):
    entry = saved_entry(EXPORT, "First.", phrasings=("Where is the download button?",))
    update(entry, "Second.")
    assert answer_to(user, "Where is the download button?") is None

    services.roll_back(revision=entry.revisions.last(), stamp=stamp())

    assert answer_to(user, "Where is the download button?") == "First."
    assert [row.content["answer"] for row in entry.revisions.all()] == [
        "First.",
        "Second.",
        "First.",
    ]


def test_saving_keeps_the_counters_and_an_unchanged_entry_gets_no_revision(user):
    entry = saved_entry(EXPORT, "First.")
    FaqEntry.objects.update(hit_count=7)

    update(entry, "Second.")
    update(entry, " Second.\r\n")

    assert FaqEntry.objects.get().hit_count == 7
    assert entry.revisions.count() == 2


def test_an_edit_of_an_outdated_version_is_refused(user):
    entry = saved_entry(EXPORT, "First.")
    seen = entry.revisions.get().pk
    update(entry, "A colleague's.", based_on=seen)

    with pytest.raises(Conflict):
        update(entry, "Mine.", based_on=seen)
    assert answer_to(user, EXPORT) == "A colleague's."


def test_the_cap_holds_when_staff_save_at_once(user, settings):
    settings.CACHE_GLOBAL_LIMIT = 2

    def add(number):
        try:
            return bool(saved_entry(f"What is part {number}?"))
        except Invalid:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(add, range(6))) == FaqEntry.objects.count() == 2


def test_restoring_needs_room_and_a_free_question(user, settings):
    settings.CACHE_GLOBAL_LIMIT = 1
    entry = saved_entry(EXPORT, "First.")
    services.retire_entries(entry_ids=[entry.pk], stamp=stamp())
    assert answer_to(user, EXPORT) is None

    for question, refusal in [(EXPORT.upper(), "already has"), ("Why?", "the limit is 1")]:
        rival = saved_entry(question)
        with pytest.raises(Invalid, match=refusal):
            services.restore_entry(entry_id=entry.pk, stamp=stamp())
        services.retire_entries(entry_ids=[rival.pk], stamp=stamp())

    services.restore_entry(entry_id=entry.pk, stamp=stamp())
    assert answer_to(user, EXPORT) == "First."


def test_editing_a_retired_entry_does_not_serve_it(user):
    entry = saved_entry(EXPORT)
    services.retire_entries(entry_ids=[entry.pk], stamp=stamp())

    update(entry, "New.")

    assert live_contents() == {}


def test_a_users_entry_is_out_of_reach(user):
    private = cached(user, EXPORT, "Private.")

    with pytest.raises(NotFound):
        update(private, "Public.")
    assert services.retire_entries(entry_ids=[private.pk], stamp=stamp()) == 0


def test_a_wording_cannot_also_be_a_counter_example(user):
    with pytest.raises(Invalid, match="both a wording"):
        saved_entry(EXPORT, counter_examples=(EXPORT.lower(),))


def test_collisions_are_other_global_entries_with_a_like_or_shared_wording(user):
    export = saved_entry(EXPORT)
    hours = saved_entry("When are you open?", phrasings=("Opening hours",))
    saved_entry("How do refunds work?")
    cached(user, "How do I export my own notes?")

    found = find_collisions(Content(EXPORT_REWORDED, phrasings=("opening hours?",)), entry_id=None)

    assert {(one.entry.pk, one.is_exact) for one in found} == {(export.pk, False), (hours.pk, True)}
    assert find_collisions(Content(EXPORT), entry_id=export.pk) == []

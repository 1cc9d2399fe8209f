from datetime import date

from django.utils import timezone

from apps.answercache.models import FaqEntry, Phrasing, PhrasingKind
from tests.accounts.factories import UserFactory
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, EXPORT_REWORDED, later, vote
from tests.answercache.faq.factories import answer_to, saved_entry
from tests.console.factories import FAQ, act, queue, text_of, titles


def aged(question, days, **counters):
    entry = saved_entry(question)
    FaqEntry.objects.filter(pk=entry.pk).update(created_at=later(days=-days), **counters)


def test_the_usage_queues_follow_their_criteria(console):
    now = timezone.now()
    aged("Young?", 29)
    aged("Rare?", 31, hit_count=4, last_hit_at=now)
    aged("Enough?", 31, hit_count=5, last_hit_at=now)
    aged("Idle?", 200, hit_count=50, last_hit_at=later(days=-61))
    aged("Resting?", 200, hit_count=50, last_hit_at=later(days=-59))
    aged("Never?", 61)
    aged("Pinned?", 200, is_pinned=True)
    aged("Due?", 1, review_on=date(2020, 1, 1))

    assert titles(console, "rarely-used") == ["Never?", "Rare?"]
    assert sorted(titles(console, "idle")) == ["Idle?", "Never?"]
    assert titles(console, "due") == ["Due?"]

    act(console, "rarely-used", "keep")
    act(console, "idle", "retire")

    assert titles(console, "rarely-used") == ["Rare?"]
    assert titles(console, "idle") == []
    assert FaqEntry.objects.get(is_valid=False).question_text == "Idle?"


def test_a_poorly_accepted_entry_that_is_kept_waits_for_a_new_rejection(console, user, other_user):
    entry = saved_entry(EXPORT)
    vote(user, entry, accepted=True)
    vote(other_user, entry, accepted=False, explicit=False)
    assert titles(console, "low-acceptance") == []

    vote(other_user, entry, accepted=False, explicit=False)
    act(console, "low-acceptance", "keep")
    assert titles(console, "low-acceptance") == []

    vote(other_user, entry, accepted=False, explicit=False)
    assert titles(console, "low-acceptance") == [EXPORT]


def test_a_flag_shows_the_feedback_but_not_who_sent_it(console, user):
    vote(user, saved_entry(EXPORT), accepted=False, comment="The menu moved.")

    page = text_of(console.get(f"{FAQ}review/", follow=True))
    key = next(iter(queue(console, "flagged")))

    assert "The menu moved." in page
    assert user.username not in page
    assert "Flag dismissed" in act(console, "flagged", "dismiss", key)
    assert "already left the queue" in act(console, "flagged", "dismiss", key)


def test_a_flagged_wording_becomes_a_counter_example(console, user, other_user):
    vote(user, saved_entry(EXPORT), accepted=False, question=EXPORT_REWORDED, was_similar=True)

    act(console, "flagged", "counter")

    assert answer_to(other_user, EXPORT_REWORDED) is None
    assert titles(console, "flagged") == []


def test_answering_an_awaiting_entry_returns_to_its_queue(console, user):
    saved_entry("Is there a trial?", "")
    (item,) = queue(console, "awaiting").values()

    response = console.post(item.link[1], {"question_text": item.title, "answer_text": "Yes."})

    assert response.url == f"{FAQ}review/awaiting/"
    assert answer_to(user, "Is there a trial?") == "Yes."


def test_a_suggested_phrasing_shows_from_the_third_user_and_can_be_added(console, user):
    entry = saved_entry(EXPORT, "Use the menu.")
    for asker in UserFactory.create_batch(3):
        assert titles(console, "phrasings") == []
        Phrasing.of(
            EXPORT_LOOSELY, None, "", entry=entry, user=asker, kind=PhrasingKind.NEAR_MISS
        ).save()

    act(console, "phrasings", "accept")

    assert answer_to(user, EXPORT_LOOSELY) == "Use the menu."
    assert titles(console, "phrasings") == []

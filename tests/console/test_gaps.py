from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.accounts.services import close_account
from apps.answercache.faq import services
from apps.chat.models import LookupLog, Turn
from apps.console.models import Subject
from apps.console.tasks import find_candidates
from tests.accounts.factories import SiteFactory, UserFactory, visitor_of
from tests.answercache.factories import EXPORT, EXPORT_REWORDED
from tests.answercache.faq.factories import answer_to, saved_entry, stamp
from tests.conftest import client_for
from tests.console.conftest import signed_in
from tests.console.factories import FAQ, asked_by, text_of
from tests.widget.support import Guest

GAPS = f"{FAQ}gaps/"
OPEN = "When are you open?"
REFUNDS = [
    "How do I get a refund for my order?",
    "How long does a refund take to arrive?",
    "Can I get a refund if I bought it in Zanzibar?",
]


@pytest.fixture
def users(db):
    return UserFactory.create_batch(3)


def listed(console, **query):
    return console.get(GAPS, query).context["gaps"]


def counted(console, **query):
    find_candidates()
    return listed(console, **query)


def form_of(response):
    return response.context["adminform"].form.initial


def test_different_questions_on_one_topic_count_together_and_stay_unseen(console, users):
    for user, question in zip(users, REFUNDS, strict=True):
        asked_by([user], question)

    (gap,) = counted(console)

    assert (gap.subject.users, gap.subject.words, gap.wordings) == (3, ["refund"], [])
    editor = console.get(f"{FAQ}add/?gap={gap.subject.pk}")
    assert form_of(editor)["question_text"] == "refund"
    for page in (console.get(GAPS), editor):
        assert "refund" in text_of(page)
        assert "zanzibar" not in text_of(page).lower()


def test_a_later_question_joins_two_subjects(console, users):
    for user, question in zip(users, reversed(REFUNDS), strict=True):
        assert counted(console) == []
        asked_by([user], question)

    assert [gap.subject.users for gap in counted(console)] == [3]
    assert Subject.objects.count() == 1


def test_two_users_make_no_gap_however_often_they_ask(console, users):
    for question in REFUNDS:
        asked_by(users[:2] * 4, question)

    assert counted(console) == []
    assert "refund" not in text_of(console.get(f"{FAQ}add/?gap={Subject.objects.get().pk}"))


def test_a_word_counts_every_asker_of_a_wording(console, users):
    asked_by(users[:2], REFUNDS[0])
    asked_by(users[2:], REFUNDS[1])

    assert [gap.subject.words for gap in counted(console)] == [["refund"]]


def test_gaps_are_ranked_by_people_or_by_trend(console, users):
    last_week = timezone.now() - timedelta(days=10)
    asked_by([*users, UserFactory()], OPEN, created_at=last_week)
    asked_by(users[:1], OPEN)
    asked_by(users * 2, EXPORT)

    figures = [
        (gap.wordings, gap.subject.users, gap.subject.this_week, gap.subject.last_week)
        for gap in counted(console)
    ]

    assert figures == [([OPEN], 4, 1, 4), ([EXPORT], 3, 6, 0)]
    assert [gap.change for gap in listed(console, order="rising")] == [6, -3]
    assert [gap.change for gap in listed(console, order="nonsense")] == [-3, 6]


@pytest.mark.parametrize("route", ["ask", "cache/lookup"])
def test_misses_with_no_model_are_gaps_and_private_questions_are_not(console, users, route):
    for api in map(client_for, users):
        for question in (OPEN, "What do my documents say about the rent?"):
            reply = api.post(f"/api/v1/{route}", {"question": question}, format="json")
            assert reply.status_code == 200

    assert [gap.wordings for gap in counted(console)] == [[OPEN]]


def test_opening_the_page_starts_a_count(console, users, worker):
    asked_by(users, OPEN)
    assert "being counted" in text_of(console.get(GAPS))

    worker.drain()

    page = text_of(console.get(GAPS))
    assert OPEN in page
    assert "being counted" not in page


def test_a_subject_drops_off_while_the_faq_answers_it(console, users):
    asked_by(users, EXPORT_REWORDED)
    assert len(counted(console)) == 1

    entry = saved_entry(EXPORT)
    assert counted(console) == []

    services.retire_entries(entry_ids=[entry.pk], stamp=stamp())
    assert len(counted(console)) == 1


def test_writing_the_entry_closes_the_gap_at_once(console, users):
    asked_by(users, OPEN)
    editor = f"{FAQ}add/?gap={counted(console)[0].subject.pk}"

    saved = console.post(editor, {**form_of(console.get(editor)), "answer_text": "Nine to five."})

    assert saved.url == GAPS
    assert answer_to(users[0], OPEN) == "Nine to five."
    assert listed(console) == []


def test_the_nearest_entry_opens_with_the_wordings_that_may_be_seen(console, users):
    entry = saved_entry("What is your refund policy?", phrasings=("Money back?",))
    asked_by(users, REFUNDS[1])
    asked_by(users[:1], REFUNDS[2])
    (gap,) = counted(console)

    editor = console.get(f"{FAQ}{gap.nearest.pk}/change/?gap={gap.subject.pk}")

    assert gap.nearest.pk == entry.pk
    assert form_of(editor)["phrasing_lines"].splitlines() == ["Money back?", REFUNDS[1]]


def test_an_entry_with_no_answer_leaves_the_gap_open(console, users):
    saved_entry(OPEN, "")
    asked_by(users, OPEN)
    find_candidates()

    assert "Answer that entry" in text_of(console.get(GAPS))


def test_a_dismissed_gap_needs_three_new_askers(console, users):
    asked_by(users, OPEN)
    console.post(f"{GAPS}{counted(console)[0].subject.pk}/dismiss/")
    assert listed(console) == []

    asked_by(users[:2], OPEN)
    assert counted(console) == []

    asked_by(users[2:], OPEN)
    assert [gap.subject.asks for gap in counted(console)] == [3]


def test_a_gap_goes_with_its_askers_and_with_the_log(console, users):
    asked_by(users, OPEN)
    find_candidates()

    close_account(user=users[0])
    assert counted(console) == []
    assert Subject.objects.get().words == []

    LookupLog.objects.all().delete()
    find_candidates()
    assert not Subject.objects.exists()


def test_the_page_reads_only_the_logs_uncounted_end(console, users):
    asked_by(users, OPEN)
    find_candidates()

    with CaptureQueriesContext(connection) as queries:
        listed(console)

    (read,) = [query["sql"] for query in queries if "chat_lookuplog" in query["sql"]]
    assert '"id" >' in read


def test_it_is_for_staff_who_may_change_the_faq(console):
    reader = UserFactory(is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_faqentry"))

    assert GAPS in text_of(console.get(FAQ))
    assert GAPS not in text_of(signed_in(reader).get(FAQ))
    assert signed_in(reader).get(GAPS).status_code == 403


def test_one_visitors_question_is_shown_until_it_is_answered_or_they_are_erased(console):
    site = SiteFactory()
    Guest(site).answer(OPEN)
    visitor = visitor_of(site)
    asked_by([visitor], EXPORT)

    assert sorted(gap.wordings for gap in counted(console)) == [[EXPORT], [OPEN]]
    assert OPEN in text_of(console.get(GAPS))

    saved_entry(OPEN, "From nine to five.")
    assert [gap.wordings for gap in listed(console)] == [[EXPORT]]
    close_account(user=visitor)
    assert listed(console) == counted(console) == []


def test_visitors_bring_no_users_question_to_light(console, users):
    site = SiteFactory()
    asked_by([visitor_of(site) for _ in range(3)], REFUNDS[0])
    asked_by(users[:2], REFUNDS[2])

    (gap,) = counted(console)

    assert (gap.subject.users, gap.subject.asks, gap.wordings) == (3, 3, [REFUNDS[0]])
    assert "zanzibar" not in text_of(console.get(GAPS)).lower()


def test_a_visitors_later_questions_are_shown_unless_they_make_no_sense_alone(console):
    guest, toasters = Guest(SiteFactory()), "Do you sell toasters?"
    saved_entry(OPEN, "From nine to five.")
    conversation_id = guest.answer(OPEN)["conversation_id"]
    for question in (toasters, "and how often?"):
        guest.answer(question, conversation_id=conversation_id)
        assert Turn.objects.get(message=question).is_follow_up

    assert [gap.wordings for gap in counted(console)] == [[toasters]]

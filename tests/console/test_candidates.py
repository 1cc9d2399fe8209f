import pytest

from apps.accounts.services import close_account
from apps.chat.models import Conversation, LookupLog, Turn
from apps.console.models import AskedWording, QuestionGroup
from apps.console.tasks import find_candidates
from tests.accounts.factories import UserFactory
from tests.answercache.factories import EXPORT, EXPORT_REWORDED
from tests.answercache.faq.factories import answer_to, saved_entry
from tests.console.factories import FAQ, act, asked_by, queue, text_of, titles

DOSE = "Should I take more ibuprofen?"


@pytest.fixture
def users(db):
    return UserFactory.create_batch(3)


def found(console):
    find_candidates()
    return titles(console, "candidates")


def test_ten_asks_in_any_wording_make_a_candidate(console, users):
    asked_by(users * 2, EXPORT)
    asked_by(users[:2], EXPORT_REWORDED)
    asked_by(users[:1], EXPORT_REWORDED)
    asked_by(users, "How can I import my notes?")
    assert found(console) == []

    asked_by(users[:1], EXPORT_REWORDED)

    assert found(console) == [EXPORT]
    assert EXPORT_REWORDED not in text_of(console.get(f"{FAQ}review/candidates/"))


def test_two_users_never_make_a_candidate_however_often_they_ask(console, users):
    asked_by(users[:2] * 6, EXPORT)

    assert found(console) == []
    group = QuestionGroup.objects.get()
    assert EXPORT not in text_of(console.get(f"{FAQ}add/?candidate={group.pk}"))


def test_with_no_common_wording_only_the_common_words_show(console, users):
    for user, wording in zip(
        users, [EXPORT, EXPORT_REWORDED, "How could I export my notes?"], strict=True
    ):
        asked_by([user] * 4, wording)
    find_candidates()

    (item,) = queue(console, "candidates").values()

    assert "export my" not in str(item)
    assert item.quotes == [("In common", "export, notes")]


def test_promoting_starts_from_an_empty_answer(console, users):
    asked_by(users * 4, EXPORT)
    find_candidates()
    (item,) = queue(console, "candidates").values()

    assert console.get(item.link[1]).context["adminform"].form.initial["question_text"] == EXPORT
    console.post(item.link[1], {"question_text": "Can notes be exported?", "answer_text": "Yes."})

    assert answer_to(users[0], "Can notes be exported?") == "Yes."
    assert found(console) == []


def test_a_dismissed_or_covered_candidate_stays_away(console, users):
    asked_by(users * 5, EXPORT)
    asked_by(users * 4, "When are you open?")
    find_candidates()

    act(console, "candidates", "dismiss")
    saved_entry("When are you open?")
    asked_by(users, EXPORT_REWORDED)

    assert found(console) == []


@pytest.mark.parametrize(("last_dose", "expected"), [(1200, [DOSE]), (3200, [])])
def test_a_high_stakes_question_needs_a_consistent_answer(console, users, last_dose, expected):
    for row, dose in zip(
        asked_by(users, DOSE, output_tokens=9), [1200, 1200, last_dose], strict=True
    ):
        Turn.objects.create(
            id=row.answer_id,
            user=row.user,
            conversation=Conversation.objects.create(user=row.user),
            status=Turn.Status.ANSWERED,
            answer=f"Adults may take up to {dose} mg a day without a prescription.",
        )

    assert found(console) == expected
    assert "1200 mg" not in text_of(console.get(f"{FAQ}review/candidates/"))


def test_a_wording_goes_with_its_asker_and_with_the_log(users):
    asked_by(users[:1], EXPORT)
    asked_by(users[1:], "When are you open?")
    find_candidates()

    close_account(user=users[0])
    assert [wording.text for wording in AskedWording.objects.all()] == ["When are you open?"]

    LookupLog.objects.all().delete()
    find_candidates()
    assert not QuestionGroup.objects.exists()

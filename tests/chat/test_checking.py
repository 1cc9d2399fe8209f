"""The verifier reads an answer after it has gone, and only then does it become a draft."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.chat import tasks
from apps.chat.models import Turn
from apps.encyclopedia.models import Entry
from apps.providers.verifier.model import Verifier
from tests.chat.support import DEPOSIT, ask, complain

FAITHFUL = "You pay a security deposit of 800 euros for the flat on Mill Lane [1]."


@pytest.fixture
def answer_with(api, model, lease):
    def answer(text):
        model.handler = lambda asked: "No." if asked.tools or asked.json_schema else text
        return ask(api, DEPOSIT, mode="contemplate")

    return answer


def metadata_now(api, answer):
    conversation = api.get(f"/api/v1/conversations/{answer['conversation_id']}").json()
    return conversation["turns"][0]["metadata"]


def test_the_answer_does_not_wait_for_the_verifier(api, answer_with, worker, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Verifier, "infer")
        answer = answer_with(FAITHFUL)
    assert answer["metadata"]["integrity"]["pending"]
    assert not Entry.objects.exists()

    worker.drain()

    final, draft = metadata_now(api, answer), Entry.objects.get()
    assert (final["integrity"]["score"], final["integrity"]["pending"]) == (1, False)
    assert (final["draft_id"], draft.is_private) == (str(draft.pk), True)
    assert Turn.objects.get().unchecked is None


def test_a_swapped_fact_makes_no_draft(api, answer_with, worker):
    answer = answer_with(FAITHFUL.replace("800", "900"))

    worker.drain()

    assert metadata_now(api, answer)["integrity"] == answer["metadata"]["integrity"] | {
        "pending": False
    }
    assert not Entry.objects.exists()


def test_an_answer_called_wrong_meanwhile_makes_no_draft(api, answer_with, worker):
    complain(api, answer_with(FAITHFUL))

    worker.drain()

    assert not Entry.objects.exists()


def test_deleting_a_source_erases_what_waits_for_the_verifier(api, answer_with, lease, worker):
    answer_with(FAITHFUL)

    assert api.delete(f"/api/v1/documents/{lease.pk}").status_code == 204

    assert Turn.objects.get().unchecked["material"]["evidence"] == {}
    worker.drain()
    assert not Entry.objects.exists()


def test_beat_finishes_a_check_whose_message_was_lost(answer_with, monkeypatch):
    answer_with(FAITHFUL)
    tasks.check_overdue_answers()
    assert not Entry.objects.exists()

    later = timezone.now() + timedelta(minutes=5)
    monkeypatch.setattr(timezone, "now", lambda: later)
    tasks.check_overdue_answers()
    tasks.check_overdue_answers()

    assert Entry.objects.count() == 1


def test_with_the_verifier_off_nothing_is_pending(answer_with, settings):
    settings.VERIFIER = ""

    assert not answer_with(FAITHFUL)["metadata"]["integrity"]["pending"]

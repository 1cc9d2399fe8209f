import pytest

from apps.answercache.models import AnswerCache
from apps.chat.models import Turn
from tests.chat.support import DEPOSIT, GENERAL, LEASE, ask, complain, reply, stream, tier
from tests.support.live import eventually
from tests.support.model_server import Say
from tests.vault.factories import document_in, library_of, replace_text

BEGUN = "It is 800 euros [1]. And"


@pytest.fixture(autouse=True)
def one_model(model, settings):
    settings.HEARTBEAT_SECONDS, settings.FAST_MODEL = 0.02, "none"


def stopped(api, model, question, meanwhile=lambda: None, headers=None):
    """Hangs up after `BEGUN`, and gives the turn as it was kept."""
    model.handler = lambda asked: "No." if asked.tools else Say(f"{BEGUN} more", hang_after=6)
    response = api.post("/api/v1/ask", {"question": question, "stream": True}, headers=headers)
    chunks = iter(response.streaming_content)
    assert any(b"And" in chunk for chunk in chunks)
    next(chunks)
    meanwhile()
    response.close()
    turn = eventually(Turn.objects.filter(status="stopped").first, 20)
    model.handler = lambda asked: "No." if asked.tools else "Another answer."
    return read(api, turn.pk)


def read(api, answer_id):
    return api.get(f"/api/v1/answers/{answer_id}").json()


def test_stopped_words_are_history_but_never_cached_or_replayed(api, model):
    key = {"Idempotency-Key": "once"}
    turn = stopped(api, model, GENERAL, headers=key)

    assert turn["answer"] == BEGUN
    assert not AnswerCache.objects.exists()
    reply(api, turn, "make it shorter")
    assert BEGUN in model.requests[-1].text
    again = api.post("/api/v1/ask", {"question": GENERAL}, headers=key).json()
    assert (again["answer"], tier(again)) == ("Another answer.", "computed")


def test_another_try_does_not_lean_on_the_stopped_one(api, model):
    turn = stopped(api, model, GENERAL)

    reply(api, turn, GENERAL)

    assert BEGUN not in model.requests[-1].text
    assert tier(ask(api, GENERAL)) == "exact"


def test_a_stopped_answer_can_be_called_wrong(api, model):
    turn = stopped(api, model, GENERAL)

    complain(api, turn)

    assert reply(api, turn, "that's wrong")["answer"] == "Another answer."


@pytest.mark.parametrize("change", ["edit", "deletion", "deletion meanwhile", "library"])
def test_a_change_of_its_source_reaches_a_stopped_answer(api, model, request, change):
    if change == "library":
        source, question = document_in(library_of(Lease=LEASE), "Lease"), DEPOSIT
    else:
        source, question = request.getfixturevalue("lease"), f"Check my documents: {DEPOSIT}"

    def delete():
        assert api.delete(f"/api/v1/documents/{source.pk}").status_code == 204

    if change == "deletion meanwhile":
        turn = stopped(api, model, question, meanwhile=delete)
    else:
        turn = stopped(api, model, question)
        assert "800 euros" in turn["citations"][0]["excerpt"]
        assert not turn["sources_changed"]
        delete() if change == "deletion" else replace_text(source, LEASE.replace("800", "950"))

    turn = read(api, turn["id"])
    assert turn["sources_changed"]
    assert (turn["citations"][0]["excerpt"] == "") == change.startswith("deletion")
    reply(api, turn, "make it shorter")
    assert "800" not in model.requests[-1].text


def test_the_words_before_a_failure_stay_in_the_conversation_but_out_of_prompts(api, model):
    model.say(Say("Sunlight scatters off the air", drop_after=2))
    error = stream(api, GENERAL)[-1][1]["error"]

    turn = read(api, error["answer_id"])
    assert (turn["status"], turn["answer"]) == ("failed", "Sunlight scatters")
    reply(api, turn, GENERAL)
    assert "Sunlight" not in model.requests[-1].text

"""Quick does not wait for a slow judge: the verdict and the answer race."""

import threading

import pytest

from apps.answercache.lookup import late_verdicts
from apps.answercache.models import AnswerCache, Phrasing, PhrasingKind
from apps.chat.models import Turn
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, later
from tests.chat.support import DEPOSIT, accept, ask, calls, stream, tier
from tests.support.live import eventually
from tests.support.model_server import Say

KNOWN, FRESH = "The known answer.", "A fresh answer, word by word."


@pytest.fixture
def known(api, model):
    model.say(KNOWN)
    ask(api, EXPORT, mode="quick")
    model.requests.clear()


def slow_judge(model, verdict, answer, *, rules_once=None):
    """It rules when `rules_once` is set, or else when the answer has been asked for."""
    late_verdicts.note_seconds(3600)
    is_writing = threading.Event()

    def reply(asked):
        if asked.json_schema:
            return Say(f'{{"verdict": "{verdict}"}}', wait_for=rules_once or is_writing)
        is_writing.set()
        return answer

    model.handler = reply


def said(events):
    return "".join(data["text"] for name, data in events if name == "delta")


@pytest.mark.parametrize("writing", [Say(hang=True), Say(FRESH, hang_after=3)])
def test_an_approval_stops_the_answer_and_none_of_its_words_is_shown(api, model, known, writing):
    slow_judge(model, "applies", writing)

    events = stream(api, EXPORT_LOOSELY, mode="quick")

    done = events[-1][1]
    assert (said(events), done["answer"], tier(done), calls(done)) == (KNOWN, KNOWN, "similar", 2)
    assert next(asked for asked in model.requests if asked.is_stream).disconnected.wait(20)
    turn = Turn.objects.get(pk=done["id"])
    assert (turn.status, turn.answer, turn.was_similar) == ("answered", KNOWN, True)
    assert AnswerCache.objects.count() == 1


@pytest.mark.parametrize("verdict", ["different", "outdated", "no idea"])
def test_any_other_verdict_lets_the_whole_answer_through(api, model, known, verdict):
    slow_judge(model, verdict, Say(FRESH, piece_delay=0.02))

    events = stream(api, EXPORT_LOOSELY, mode="quick")

    assert (said(events), tier(events[-1][1])) == (FRESH, "computed")
    assert ask(api, EXPORT_LOOSELY, mode="quick")["answer"] == FRESH


def test_an_answer_that_ends_first_is_given_and_the_verdict_still_kept(api, model, known):
    release = threading.Event()
    slow_judge(model, "applies", FRESH, rules_once=release)

    assert ask(api, EXPORT_LOOSELY, mode="quick")["answer"] == FRESH

    release.set()
    eventually(Phrasing.objects.filter(kind=PhrasingKind.ALIAS).exists)


def test_an_approval_does_not_take_back_words_that_were_shown(api, model, known, settings):
    release = threading.Event()
    slow_judge(model, "applies", Say(FRESH, piece_delay=0.15), rules_once=release)
    settings.JUDGE_SECONDS = 0.01
    asked = {"question": EXPORT_LOOSELY, "mode": "quick", "stream": True}
    chunks = iter(api.post("/api/v1/ask", asked).streaming_content)
    assert any(b"event: delta" in chunk for chunk in chunks)

    release.set()

    assert FRESH.encode() in b"".join(chunks)
    eventually(Phrasing.objects.filter(kind=PhrasingKind.ALIAS).exists)


def test_an_entry_that_ends_during_the_race_is_not_served(api, model, known):
    slow_judge(model, "applies", Say(FRESH, delay=0.2))
    reply = model.handler

    def invalidating(asked):
        if asked.is_stream:
            AnswerCache.objects.update(is_valid=False)
        return reply(asked)

    model.handler = invalidating

    assert ask(api, EXPORT_LOOSELY, mode="quick")["answer"] == FRESH


def test_a_late_hit_keeps_its_sources(api, assistant, lease):
    cited = accept(api, ask(api, DEPOSIT))
    AnswerCache.objects.update(last_validated_at=later(days=-8))
    slow_judge(assistant, "applies", Say(hang=True))

    again = ask(api, DEPOSIT, mode="quick")

    assert (again["answer"], again["citations"]) == (cited["answer"], cited["citations"])
    assert Turn.objects.get(pk=again["id"]).sources.get() == lease


def test_a_fast_judge_costs_no_answer_even_after_one_slow_verdict(api, model, known):
    for seconds in (0.1, 0.1, 3600):
        late_verdicts.note_seconds(seconds)
    model.say({"verdict": "applies"})

    assert ask(api, EXPORT_LOOSELY, mode="quick")["answer"] == KNOWN
    assert len(model.requests) == 1


def test_a_judge_that_is_late_for_once_may_still_win(api, model, known, settings):
    slow_judge(model, "applies", Say(hang=True))
    for _ in range(3):
        late_verdicts.note_seconds(0)
    settings.JUDGE_SECONDS = 0.01

    assert ask(api, EXPORT_LOOSELY, mode="quick")["answer"] == KNOWN


def test_the_judges_pace_is_learned_from_its_verdicts(api, model, known):
    assert late_verdicts.usual_seconds() == 0
    model.say(Say('{"verdict": "applies"}', delay=0.05))

    ask(api, EXPORT_LOOSELY, mode="quick")

    eventually(lambda: late_verdicts.usual_seconds() >= 0.05, 20)


def test_deeper_modes_wait_for_the_verdict(api, model):
    model.say(KNOWN, {"verdict": "applies"})
    ask(api, EXPORT)
    late_verdicts.note_seconds(3600)

    assert ask(api, EXPORT_LOOSELY)["answer"] == KNOWN
    assert len(model.requests) == 2

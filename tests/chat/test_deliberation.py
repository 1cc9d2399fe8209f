import threading

import pytest

from tests.chat.support import DEPOSIT, GENERAL, ask, calls, searched, stream, tier
from tests.support.model_server import Say, call_tool

SCATTERING = "Air scatters blue light more than red light."


def stages(events):
    return list(dict.fromkeys(data["stage"] for name, data in events if name == "progress"))


def test_contemplate_shows_only_the_final_text_and_counts_every_call(api, model):
    model.say(*(Say(text, usage=(10, 5)) for text in ("A rough draft.", "Too vague.", SCATTERING)))
    events = stream(api, GENERAL, mode="contemplate")

    answer = events[-1][1]
    assert stages(events) == ["drafting", "critiquing", "finalising"]
    assert answer["answer"] == SCATTERING
    assert answer["metadata"]["usage"] == {
        "input_tokens": 30,
        "output_tokens": 15,
        "model_calls": 3,
    }
    assert "A rough draft." in model.requests[2].last
    assert "Too vague." in model.requests[2].last


@pytest.mark.parametrize("mode", ["contemplate", "council"])
def test_deep_modes_announce_their_reading_and_cite(api, assistant, lease, mode):
    events = stream(api, DEPOSIT, mode=mode)

    answer = events[-1][1]
    assert stages(events)[0] == "reading"
    assert answer["answer"].startswith("I reviewed your documents")
    assert (answer["metadata"]["knowledge_source"], len(answer["citations"])) == ("hybrid", 1)
    assert calls(answer) == len(assistant.requests)
    assert answer["metadata"]["integrity"]["score"] >= 0.95, answer
    assert answer["metadata"]["draft_id"]


@pytest.mark.parametrize("mode", ["contemplate", "council"])
def test_deep_modes_quote_when_no_model_is_set(api, lease, mode):
    answer = ask(api, DEPOSIT, mode=mode)

    assert ("800" in answer["answer"], answer["metadata"]["quoted"]) == (True, True)


def test_only_council_searches_for_an_unrelated_question(api, assistant, lease):
    assert not searched(ask(api, GENERAL, mode="contemplate"))
    council = ask(api, GENERAL, mode="council")

    assert (searched(council), council["metadata"]["knowledge_source"]) == (True, "reasoning")
    assert "found nothing" not in council["answer"]


def test_council_admits_it_when_related_documents_hold_no_answer(api, model, lease):
    def find_nothing(asked):
        has_searched = "800" in asked.text
        if asked.tools and not has_searched:
            return call_tool("search_knowledge", query=DEPOSIT)
        return "NOT_FOUND" if asked.tools else "I cannot tell."

    model.handler = find_nothing
    answer = ask(api, "Is the deposit for the flat on Mill Lane insured?", mode="council")

    assert answer["metadata"]["vault_awareness"]["relevant_documents"] == 1
    assert answer["answer"].startswith("I searched your documents and found nothing")


def test_the_panel_sits_in_parallel_across_vendors(api, model, settings):
    settings.COUNCIL = ["anthropic:a", "openai:b", "compatible:c"]
    all_seated = threading.Barrier(3, timeout=20)

    def handler(asked):
        if asked.model == "main":
            return SCATTERING
        all_seated.wait()
        return f"View of {asked.model}."

    model.handler = handler
    answer = ask(api, GENERAL, mode="council")

    assert (answer["answer"], calls(answer)) == (SCATTERING, 4)
    assert all(f"View of {seat}." in model.requests[-1].last for seat in "abc")


@pytest.mark.parametrize("trouble", [Say(status=500), Say(hang=True), Say("No.", stop="refused")])
def test_council_survives_a_seat_but_does_not_promote_the_answer(api, model, settings, trouble):
    settings.COUNCIL = ["compatible:a", "compatible:b", "compatible:c"]
    settings.COUNCIL_GRACE_SECONDS = 0.1
    model.handler = lambda asked: trouble if asked.model == "c" else SCATTERING
    answer = ask(api, GENERAL, mode="council")

    assert answer["answer"] == SCATTERING
    assert answer["metadata"]["draft_id"] is None


def test_views_that_were_cut_off_still_count_but_promote_nothing(api, model):
    cut_off = Say(SCATTERING, stop="cut_off")
    model.handler = lambda asked: SCATTERING if "<opinion>" in asked.last else cut_off
    answer = ask(api, GENERAL, mode="council")

    assert (answer["answer"], answer["metadata"]["draft_id"]) == (SCATTERING, None)


def test_council_fails_clearly_when_every_seat_does(api, model):
    model.handler = lambda asked: Say(status=500)
    response = api.post("/api/v1/ask", {"question": GENERAL, "mode": "council"})

    assert response.status_code == 502
    assert "No seat" in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("ending", "is_promoted"),
    [
        ("", True),
        ("\n\n**Points of disagreement:** None.", True),
        ("\n\n## Points of disagreement\n- Whether air scatters blue light more.", False),
    ],
)
def test_a_disputed_answer_is_cached_but_not_drafted(api, model, ending, is_promoted):
    model.handler = lambda asked: SCATTERING + (ending if "<opinion>" in asked.last else "")
    answer = ask(api, GENERAL, mode="council")

    assert bool(answer["metadata"]["draft_id"]) is is_promoted
    assert tier(ask(api, GENERAL, mode="council")) == "exact"

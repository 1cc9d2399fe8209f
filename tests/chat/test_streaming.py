import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from tests.chat.support import DEPOSIT, GENERAL, ask, stream, tier
from tests.conftest import client_for
from tests.support.model_server import Say


def test_a_stream_asked_twice_costs_one_answer_and_gives_the_same(api, assistant, lease):
    question = f"Check my documents: {DEPOSIT}"
    first, calls = stream(api, question), len(assistant.requests)
    again = stream(api, question)

    for events in (first, again):
        assert (events[0][0], events[-1][0]) == ("start", "done")
        text = "".join(data["text"] for name, data in events if name == "delta")
        assert text == events[-1][1]["answer"]
    assert first[-1][1]["citations"] == again[-1][1]["citations"] != []
    assert first[-1][1]["answer"] == again[-1][1]["answer"]
    assert len(assistant.requests) == calls


def test_a_dropped_stream_ends_in_an_error_event_and_stores_nothing(api, assistant):
    assistant.say(Say("one two three four", drop_after=2))
    name, data = stream(api, GENERAL)[-1]

    assert (name, data["error"]["code"][:5]) == ("error", "model")
    assert tier(ask(api, GENERAL)) == "computed"


def test_a_refusal_before_the_first_event_has_its_http_status(api):
    body = {"question": GENERAL, "stream": True, "conversation_id": "0" * 32}

    assert api.post("/api/v1/ask", body, HTTP_ACCEPT="text/event-stream").status_code == 404


def test_a_silent_model_gets_heartbeats_and_a_disconnect_stops_it(api, assistant, settings):
    settings.HEARTBEAT_SECONDS = 0.02
    assistant.say(Say("one two three", hang_after=1))
    response = api.post("/api/v1/ask", {"question": GENERAL, "stream": True})
    chunks = iter(response.streaming_content)

    assert any(b"one" in chunk for chunk in chunks)
    assert next(chunks).startswith(b": heartbeat")
    response.close()
    assert assistant.requests[0].disconnected.wait(10)
    assert tier(ask(api, GENERAL)) == "computed"


def test_copies_asked_at_once_share_one_model_call(user, assistant):
    clients = [client_for(user) for _ in range(12)]
    together = threading.Barrier(len(clients))
    assistant.say(Say("Rayleigh scattering.", delay=0.3))

    def ask_together(client):
        together.wait()
        try:
            return ask(client, GENERAL)["answer"]
        finally:
            connection.close()

    with ThreadPoolExecutor(len(clients)) as threads:
        assert set(threads.map(ask_together, clients)) == {"Rayleigh scattering."}
    assert len(assistant.requests) == 1

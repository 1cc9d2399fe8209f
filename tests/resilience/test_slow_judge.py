"""Quick with a judge that takes longer than a lookup waits."""

from tests.support.live import eventually
from tests.support.model_server import Say

# The matcher is unsure of this pair.
EXPORT, EXPORT_LOOSELY = "How can I export my notes?", "Can I export my notes?"


def test_a_late_approval_ends_the_answer_that_was_begun(client, model):
    known = client.answer(EXPORT, mode="quick")["answer"]
    before = len(model.requests)
    model.handler = lambda asked: (
        Say('{"verdict": "applies"}', delay=2) if asked.json_schema else Say(hang=True)
    )

    answer = client.answer(EXPORT_LOOSELY, mode="quick")

    assert (answer["answer"], answer["metadata"]["tier"]) == (known, "similar")
    [begun] = [asked for asked in model.requests[before:] if asked.is_stream]
    assert eventually(begun.disconnected.is_set, 10)

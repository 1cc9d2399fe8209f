import pytest

from tests.resilience.client import health, wait_until_healthy
from tests.resilience.traffic import USERS
from tests.support.model_server import Say

QUESTION = "Why do geese migrate?"
FAULTS = {
    "429": (Say(status=429, retry_after=1), 502, "model_rate_limited"),
    "500": (Say(status=500), 502, "model_error"),
    "hang": (Say(hang=True), 504, "model_timeout"),
}


@pytest.mark.parametrize(("fault", "status", "code"), FAULTS.values(), ids=FAULTS)
def test_hits_and_indexing_go_on_while_the_model_fails(
    live, client, model, load, records, fault, status, code
):
    with load(may_fail_with={code}) as traffic:
        traffic.wait_for_more(own=USERS)
        usual, model.handler = model.handler, lambda asked: fault
        failure = client.ask(QUESTION)
        assert (failure.status_code, failure.json()["error"]["code"]) == (status, code)
        assert not health(live.url)["components"]["model"]["ok"]
        traffic.wait_for_more(faq=3, own=3)
        client.wait_for(client.add("Will", "The piano goes to my niece."), "ready")

        model.handler = usual
        assert client.answer(QUESTION)["metadata"]["tier"] == "computed"
        wait_until_healthy(live.url)
    records.check_documents()

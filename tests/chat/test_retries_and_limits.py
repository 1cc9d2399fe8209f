from tests.chat.support import DEPOSIT, GENERAL, LEASE, ask, tier
from tests.support.model_server import Say
from tests.vault.factories import replace_text


def post(api, key, question=GENERAL, **fields):
    body = {"question": question, "cache": "off", **fields}
    return api.post("/api/v1/ask", body, HTTP_IDEMPOTENCY_KEY=key)


def test_a_retry_is_free_and_keys_belong_to_their_user(api, other_api, assistant):
    first = post(api, "k").json()

    assert post(api, "k").json() == first
    assert len(assistant.requests) == 1
    assert post(other_api, "k").json()["answer"] != first["answer"]


def test_a_key_cannot_be_reused_for_another_request(api, assistant):
    post(api, "k")

    assert post(api, "k", "How do volcanoes form?").status_code == 409


def test_a_failed_request_can_be_retried(api, assistant):
    assistant.say(Say(status=500))

    assert [post(api, "k").status_code for _ in range(2)] == [502, 200]


def test_a_replay_is_never_stale(api, assistant, lease):
    post(api, "k", DEPOSIT, mode="contemplate")
    replace_text(lease, LEASE.replace("800", "950"))

    assert "950" in post(api, "k", DEPOSIT, mode="contemplate").json()["answer"]


def test_a_spent_token_budget_stops_the_model_but_not_the_cache(
    api, other_api, assistant, settings
):
    settings.DAILY_TOKEN_BUDGET = 100
    assistant.say(Say("Scattering.", usage=(90, 20)))
    ask(api, GENERAL)

    for stream in (False, True):
        refused = api.post("/api/v1/ask", {"question": "What is a tort?", "stream": stream})
        assert (refused.status_code, refused.json()["error"]["code"]) == (429, "token_budget_spent")
        assert 0 < int(refused["Retry-After"]) <= 86_400
    assert tier(ask(api, GENERAL)) == "exact"
    assert tier(ask(other_api, "What is a tort?")) == "computed"

import pytest

from apps.core.signals import question_answered
from tests.accounts.factories import UserFactory
from tests.runtime.probes import total


@pytest.fixture
def scrape(client, db, settings):
    settings.METRICS_TOKEN = "token"
    return lambda: client.get("/metrics", headers={"Authorization": "Bearer token"}).text


@pytest.mark.parametrize(("token", "sent"), [("", ""), ("", "Bearer "), ("token", "Bearer other")])
def test_metrics_are_not_public(client, user, settings, token, sent):
    settings.METRICS_TOKEN = token
    client.force_login(user)
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 403


def test_staff_can_read_metrics(client, db):
    client.force_login(UserFactory(is_staff=True))
    text = client.get("/metrics").text
    assert total(text, "depthaware_component_up", component="database") == 1


def test_answers_and_tokens_are_counted(scrape):
    before = scrape()
    question_answered.send(
        None,
        mode="quick",
        tier="computed",
        seconds=0.2,
        input_tokens=30,
        output_tokens=5,
        searched_vault=False,
    )
    after = scrape()

    def rise(name, **labels):
        return total(after, name, **labels) - total(before, name, **labels)

    assert rise("depthaware_answer_seconds_count", mode="quick", tier="computed") == 1
    assert rise("depthaware_model_tokens_total", direction="input") == 30
    assert rise("depthaware_vault_answers_total") == 0


def test_what_a_client_makes_up_never_becomes_a_label(client, scrape):
    client.generic("MADEUP", "/made-up-path")
    text = scrape()
    assert "MADEUP" not in text
    assert "made-up" not in text
    assert total(text, "depthaware_http_request_seconds_count", method="other", route="other") >= 1

import io
import logging

import pytest

from apps.runtime.monitoring.logs import PrivateFormatter

PRIVATE = "my-diagnosis"


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(PrivateFormatter())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def test_a_request_is_logged_by_its_id_and_route_alone(client, db, log):
    response = client.get(f"/healthz?q={PRIVATE}")
    client.get(f"/{PRIVATE}")
    assert f"[{response['X-Request-ID']}] GET /healthz 200" in log.getvalue()
    assert "GET other 404" in log.getvalue()
    assert PRIVATE not in log.getvalue()


@pytest.mark.parametrize(
    ("given", "is_kept"), [("0af7651916cd43dd", True), ("two words here", False), ("a" * 65, False)]
)
def test_only_a_plain_id_from_a_proxy_is_kept(client, given, is_kept):
    response = client.get("/nowhere", headers={"X-Request-ID": given})
    assert (response["X-Request-ID"] == given) is is_kept


@pytest.mark.parametrize("logger", ["django.request", "celery.app.trace"])
def test_a_failure_is_logged_without_its_messages(log, logger):
    try:
        try:
            int(PRIVATE)
        except ValueError as cause:
            raise KeyError(PRIVATE) from cause
    except KeyError:
        logging.getLogger(logger).exception("Failed: %s", PRIVATE)
    assert "builtins.ValueError" in log.getvalue()
    assert "raise KeyError(PRIVATE)" in log.getvalue()
    assert PRIVATE not in log.getvalue()

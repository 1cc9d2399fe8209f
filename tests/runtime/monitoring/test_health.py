import numpy as np
import pytest
from django.db import OperationalError

from apps.core import sql
from apps.providers.remote import outages
from apps.providers.types import ModelError
from apps.runtime import workers


@pytest.fixture
def running_workers(db):
    for queue in workers.QUEUES:
        workers.mark_alive(queue)


def failing(response):
    return {name for name, part in response.json()["components"].items() if not part["ok"]}


def test_all_is_well(client, running_workers):
    response = client.get("/healthz")
    assert (response.status_code, response.json()["status"]) == (200, "ok")


def test_a_missing_worker_is_degraded(client, db):
    workers.mark_alive("default")
    response = client.get("/healthz")
    assert (response.status_code, response.json()["status"]) == (200, "degraded")
    assert failing(response) == {"worker_indexing", "worker_summaries"}


def test_redis_being_down_is_degraded(client, running_workers, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.core.redis._paused_until", 0.0)
    with monkeypatch.context() as patch:
        patch.setattr(settings, "REDIS_URL", f"unix://{tmp_path}/none.sock")
        response = client.get("/healthz")
    assert response.status_code == 200
    assert "redis" in failing(response)


def test_the_database_being_down_is_a_503(client, running_workers, monkeypatch):
    def refuse(statement):
        raise OperationalError

    monkeypatch.setattr(sql, "rows", refuse)
    response = client.get("/healthz")
    assert (response.status_code, failing(response)) == (503, {"database"})


def test_a_browser_gets_a_page_that_names_what_is_down(client, db):
    response = client.get("/healthz", headers={"Accept": "text/html,*/*;q=0.8"})
    assert "<h1>depthaware is degraded</h1>" in response.text
    assert "new documents wait to be indexed" in response.text


def test_a_probe_needs_no_known_host_name_or_https(client, running_workers, settings):
    settings.ALLOWED_HOSTS, settings.SECURE_SSL_REDIRECT = ["example.com"], True
    assert client.get("/healthz", headers={"Host": "127.0.0.2"}).status_code == 200
    assert client.get("/metrics", headers={"Host": "127.0.0.2"}).status_code == 400


def test_an_embedder_that_cannot_tell_texts_apart_is_named(client, running_workers, monkeypatch):
    class Constant:
        id = "compatible:constant"

        def embed(self, texts, **_):
            return np.full((len(texts), 4), 0.5)

    monkeypatch.setattr("apps.providers.registry.embedder", Constant)
    response = client.get("/healthz")
    assert (response.status_code, failing(response)) == (200, {"embedder"})
    assert "same vector" in response.text


def test_a_failing_model_is_degraded(client, running_workers, settings):
    settings.MODEL = "compatible:main"
    outages.record_failure(settings.MODEL, ModelError("The model is overloaded."))
    response = client.get("/healthz")
    assert (response.status_code, failing(response)) == (200, {"model"})

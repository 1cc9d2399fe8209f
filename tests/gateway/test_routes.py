"""What a client meets before any question: names, routes, hosts and origins."""

import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from apps.gateway.completions.model_names import MODELS
from config.settings import gateway
from tests.chat.support import GENERAL
from tests.gateway.support import URL, body, complete

LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def aliases_from(monkeypatch, text):
    monkeypatch.setenv("DEPTHAWARE_MODEL_ALIASES", text)
    return runpy.run_path(gateway.__file__)["MODEL_ALIASES"]


def test_other_names_stand_for_modes(api, assistant, settings, monkeypatch):
    given = "gpt-*=contemplate, gpt-4o-mini=quick, meta/llama3:8b=thoughtful"
    settings.MODEL_ALIASES = aliases_from(monkeypatch, given)

    modes = {"gpt-4o-mini": "quick", "meta/llama3:8b": "thoughtful", "gpt-5": "contemplate"}
    for name, mode in modes.items():
        completion = complete(api, GENERAL, model=name)
        assert (completion["model"], completion["depthaware"]["metadata"]["mode"]) == (name, mode)
        assert api.get(f"/v1/models/{name}").json()["id"] == name
    listed = [each["id"] for each in api.get("/v1/models").json()["data"]]
    assert listed == [*MODELS, "gpt-4o-mini", "meta/llama3:8b"]
    refused = api.post(URL, body(GENERAL, model="claude")).json()["error"]
    assert "DEPTHAWARE_MODEL_ALIASES" in refused["message"]


def test_each_model_can_be_given_another_name(monkeypatch):
    given = ",".join(f"my-{name}={name}" for name in MODELS)

    assert list(aliases_from(monkeypatch, given).values()) == MODELS


@pytest.mark.parametrize("text", ["gpt-4o", "gpt-4o=deep", "=quick", "council=quick"])
def test_a_wrong_alias_stops_start_up(monkeypatch, text):
    with pytest.raises(ImproperlyConfigured, match="DEPTHAWARE_MODEL_ALIASES"):
        aliases_from(monkeypatch, text)


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("/v1/embeddings", ""),
        ("/api/v1/asks", ""),
        ("/v1/chat/completions/", " No route ends in a slash."),
        ("/api/v1/documents/7/text", " Ids are UUIDs."),
    ],
)
def test_an_unknown_route_says_so(api, path, hint):
    response = api.post(path)

    assert response.status_code == 404
    assert response.json()["error"]["message"] == f"There is no route {path}.{hint}"


def test_a_client_in_a_container_is_told_which_setting_admits_it(api):
    response = api.get("/v1/models", headers={"Host": "host.docker.internal:8000"})

    assert response.status_code == 400
    assert "DEPTHAWARE_ALLOWED_HOSTS" in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("origin", "hosts", "status"),
    [
        ("http://testserver", ["testserver"], 200),
        ("https://app.example", ["testserver"], 200),
        ("https://other.example", ["testserver"], 403),
        ("http://testserver:9", ["testserver"], 403),
        ("null", ["testserver"], 403),
        ("http://testserver", ["*"], 403),
    ],
)
def test_mcp_serves_pages_of_allowed_origins_only(api, settings, origin, hosts, status):
    settings.CORS_ALLOWED_ORIGINS, settings.ALLOWED_HOSTS = ["https://app.example"], hosts
    headers = {"Origin": origin, "Accept": "application/json, text/event-stream"}

    assert api.post("/mcp", LISTING, headers=headers).status_code == status

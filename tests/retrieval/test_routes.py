import uuid

import pytest

from tests.support.model_server import Say


def test_search(api, lease):
    body = api.post("/api/v1/search", {"query": "deposit\x00", "limit": 2}).json()
    assert len(body["results"]) == 2
    best = body["results"][0]
    assert (best["document_id"], best["title"], best["page"]) == (str(lease.pk), "Lease", None)
    assert "800 euros" in best["excerpt"]


def test_odd_queries_are_only_text(api, lease):
    for query in ("'; DROP TABLE x --", "%s %(user)s {scan}", "?!", "the", "word " * 6000, "😀"):
        for route in ("search", "research"):
            assert api.post(f"/api/v1/{route}", {"query": query}).status_code == 200


def test_research(api, lease):
    body = api.post("/api/v1/research", {"query": "How much is the deposit?"}).json()
    assert "800 euros" in body["summary"]
    assert body["sources"][0]["document_id"] == str(lease.pk)
    assert body["sources"][0]["cited"]
    assert 0 < body["confidence"] <= 1
    assert body["chunks_analyzed"] >= 1
    assert body["tokens_used"] == 0


@pytest.mark.parametrize(
    ("route", "field", "value"),
    [
        ("search", "query", " "),
        ("search", "query", "x" * 32_001),
        ("search", "limit", 0),
        ("search", "limit", 101),
        ("search", "method", "fuzzy"),
        ("research", "document_ids", ["seven"]),
        ("research", "max_chunks", 0),
        ("research", "max_response_tokens", -1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(api, route, field, value):
    response = api.post(f"/api/v1/{route}", {"query": "deposit", field: value})
    assert (response.status_code, response.json()["error"]["field"]) == (400, field)


def test_another_users_document_is_the_same_as_an_unknown_one(api, foreign):
    for route in ("search", "research"):
        theirs, unknown = (
            api.post(f"/api/v1/{route}", {"query": "deposit", "document_ids": [str(key)]})
            for key in (foreign.pk, uuid.uuid4())
        )
        assert (theirs.status_code, theirs.json()) == (404, unknown.json())


def test_research_spends_the_daily_token_budget(api, other_api, lease, model, settings):
    settings.DAILY_TOKEN_BUDGET = 100
    model.say(Say("No idea.", usage=(90, 20)))
    request = {"query": "How much is the deposit?"}
    assert api.post("/api/v1/research", request).json()["tokens_used"] == 110
    assert api.post("/api/v1/research", request).status_code == 429
    assert other_api.post("/api/v1/research", request).status_code == 200

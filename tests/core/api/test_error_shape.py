import pytest
from django.core.exceptions import ImproperlyConfigured

from config import env


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b"{", "application/json", 400),
        (b"\xff\xfe\xfd", "application/json", 400),
        (b'{"question": NaN}', "application/json", 400),
        (b"null", "application/json", 400),
        pytest.param(b"[" * 100_000, "application/json", 400, id="deep"),
        pytest.param(b" " * 5_000_000, "application/json", 413, id="large"),
        (b"question=a", "text/plain", 415),
    ],
)
def test_an_unreadable_body(api, body, content_type, status):
    response = api.post("/api/v1/ask", body, content_type=content_type)

    assert response.status_code == status
    assert {"code", "message"} <= response.json()["error"].keys()


@pytest.mark.parametrize(
    ("path", "status"),
    [("ask", 405), ("ask/", 404), ("conversations/7", 404), ("conversations?cursor=cD14", 400)],
)
def test_a_wrong_route(api, path, status):
    response = api.get(f"/api/v1/{path}")

    assert response.status_code == status
    assert {"code", "message"} <= response.json()["error"].keys()


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda: env.rate("TRIAL", "off"), "fast"),
        (lambda: env.integer("TRIAL", 1), "1.5"),
        (lambda: env.number("TRIAL", 0.5, high=1), "2"),
        (lambda: env.number("TRIAL", 0.5), "nan"),
        (lambda: env.flag("TRIAL", False), "maybe"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, read, value):
    monkeypatch.setenv("DEPTHAWARE_TRIAL", value)

    with pytest.raises(ImproperlyConfigured, match=f"DEPTHAWARE_TRIAL .* '{value}'"):
        read()


def test_a_setting_of_zero_is_not_unset(monkeypatch):
    monkeypatch.setenv("DEPTHAWARE_TRIAL", "0")

    assert env.number("TRIAL", 0.5) == 0


def test_an_error_says_what_would_have_been_right(api):
    mode = api.post("/api/v1/ask", {"question": "Why?", "mode": "deep"})
    form = api.post("/api/v1/ask", b"{}", content_type="application/x-www-form-urlencoded")

    assert "quick, thoughtful, contemplate, council" in mode.json()["error"]["message"]
    assert "application/json" in form.json()["error"]["message"]

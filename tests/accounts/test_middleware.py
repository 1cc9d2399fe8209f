from django.test import Client


def test_a_request_with_a_key_gets_no_session(api):
    response = api.get("/api/v1/me")

    assert response.status_code == 200
    assert not hasattr(response.wsgi_request, "session")
    assert int(response["Content-Length"]) == len(response.content)


def test_its_host_is_still_checked(api):
    assert api.get("/api/v1/me", HTTP_HOST="elsewhere.example").status_code == 400


def test_a_key_changes_nothing_for_pages(api):
    response = api.get("/admin/login/")

    assert response["X-Frame-Options"] == "DENY"
    assert not response.wsgi_request.user.is_authenticated


def test_a_browser_needs_its_csrf_token(user):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(user)

    assert browser.get("/api/v1/me").status_code == 200
    assert browser.delete("/api/v1/me").status_code == 403
    assert browser.post("/admin/login/").status_code == 403

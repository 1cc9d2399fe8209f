from django.test import Client

from tests.accounts.factories import UserFactory


def test_requests_are_limited_per_user(api, other_api, settings):
    settings.RATE_LIMIT = (2, 60)
    responses = [api.get("/api/v1/me") for _ in range(3)]

    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 0 < int(responses[-1]["Retry-After"]) <= 60
    assert other_api.get("/api/v1/me").status_code == 200


def test_requests_go_on_while_redis_is_down(api, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.core.redis._paused_until", 0.0)
    settings.RATE_LIMIT = (1, 60)
    settings.REDIS_URL = f"unix://{tmp_path}/absent.sock"
    statuses = [api.get("/api/v1/me").status_code for _ in range(3)]

    assert statuses == [200, 200, 200]


def test_failed_sign_ins_are_limited_without_locking_out_other_addresses(db, settings):
    settings.SIGN_IN_LIMIT = (2, 3600)
    staff = UserFactory(is_staff=True)
    staff.set_password("right")
    staff.save()

    def sign_in(password, **extra):
        body = {"username": staff.username, "password": password}
        return Client().post("/admin/login/", body, **extra)

    assert [sign_in(word).status_code for word in ("bad", "right", "bad", "bad")][1] == 302
    assert b"Too many failed sign-ins" in sign_in("right").content
    assert sign_in("right", REMOTE_ADDR="127.0.0.2").status_code == 302

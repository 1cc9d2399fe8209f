import io

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from apps.accounts import keys
from apps.accounts.models import ApiKey
from tests.conftest import client_for


def me(client, **headers):
    return client.get("/api/v1/me", **headers)


def test_the_command_prints_only_a_working_key_and_keeps_only_its_hash(db):
    out = io.StringIO()
    call_command("create_api_key", "carol", stdout=out)
    (secret,) = out.getvalue().split()

    assert me(APIClient(), HTTP_AUTHORIZATION=f"Bearer {secret}").json()["username"] == "carol"
    assert secret not in str(list(ApiKey.objects.values()))


def test_a_bad_username_is_named(db):
    with pytest.raises(CommandError, match="two words"):
        call_command("create_api_key", "two words")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer nope", "Basic YTpi", "Bearer é\x00"])
def test_a_missing_or_unknown_key_is_a_401(db, header):
    response = me(APIClient(), HTTP_AUTHORIZATION=header)

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response.json()["error"]["message"]


def test_a_revoked_key_or_a_disabled_user_stops_at_once(api, other_api, user, other_user):
    keys.revoke_key(key_id=user.api_keys.get().pk, now=timezone.now())
    assert (me(api).status_code, me(other_api).status_code) == (401, 200)

    other_user.is_active = False
    other_user.save()
    assert me(other_api).status_code == 401


def test_a_service_key_needs_an_identity_and_its_users_are_its_own(user, other_user):
    ours, theirs = (client_for(owner, is_service=True) for owner in (user, other_user))
    names = [
        me(service, HTTP_X_ON_BEHALF_OF="bob").json()["username"]
        for service in (ours, ours, theirs)
    ]

    assert me(ours).json()["error"]["code"] == "identity_required"
    assert names[0] == names[1] != names[2]
    assert "bob" not in names
    assert me(ours, HTTP_X_ON_BEHALF_OF="x" * 256).status_code == 400


def test_a_personal_key_cannot_act_for_anyone(api):
    assert me(api, HTTP_X_ON_BEHALF_OF="bob").status_code == 403


def test_a_session_needs_its_csrf_token(user):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(user)

    assert me(browser).status_code == 200
    assert browser.delete("/api/v1/me").status_code == 403


def test_a_keyed_request_is_held_to_the_allowed_hosts_and_ignores_any_session(api, other_user):
    api.force_login(other_user)
    response = me(api)

    assert response.json()["username"] == "alice"
    assert int(response["Content-Length"]) == len(response.content)
    assert me(api, HTTP_HOST="elsewhere.invalid").status_code == 400

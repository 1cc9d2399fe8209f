from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from apps.accounts import bearers, keys, services, tasks
from apps.accounts.models import Token, User
from apps.chat.models import Turn
from tests.accounts.support import bearer, statuses_on_every_interface, whoami
from tests.conftest import client_for

TOKENS = "/api/v1/tokens"


@pytest.fixture
def service(user):
    return client_for(user, is_service=True)


def make(service, name="carol", **body):
    return service.post(TOKENS, body or None, HTTP_X_ON_BEHALF_OF=name)


@pytest.fixture
def token(service):
    return make(service).json()["token"]


def test_a_token_is_its_user_and_only_its_hash_is_kept(service, token):
    note = {"title": "Lease", "text": "The deposit is 800 euros."}
    document = service.post("/api/v1/documents", note, HTTP_X_ON_BEHALF_OF="carol").json()
    others = make(service, "dave").json()["token"]

    assert whoami(token).json()["external_id"] == "carol"
    assert bearer(token).get(f"/api/v1/documents/{document['id']}").status_code == 200
    assert bearer(others).get(f"/api/v1/documents/{document['id']}").status_code == 404
    assert token not in str(list(Token.objects.values()))


@pytest.mark.parametrize(
    ("body", "seconds"), [({}, 3600), ({"seconds": 1}, 1), ({"seconds": 86400}, 86400)]
)
def test_it_lasts_as_long_as_was_asked(service, body, seconds):
    before = timezone.now()
    response = make(service, **body)
    made_at = datetime.fromisoformat(response.json()["expires_at"]) - timedelta(seconds=seconds)

    assert before <= made_at <= timezone.now()
    assert response["Cache-Control"] == "no-store"


@pytest.mark.parametrize("seconds", [0, -1, 1.5, True, None, "soon", [], 86401, 10**30])
def test_a_bad_life_is_refused(service, seconds):
    response = make(service, seconds=seconds)

    assert (response.status_code, response.json()["error"]["field"]) == (400, "seconds")
    assert not Token.objects.exists()


def test_the_longest_life_is_named(service):
    assert "86400" in make(service, seconds=86401).json()["error"]["message"]


def test_only_a_service_key_with_a_user_makes_one(service, token, other_api, other_user):
    browser = APIClient()
    browser.force_login(other_user)

    for client in (other_api, browser, bearer(token)):
        assert client.post(TOKENS).status_code == make(client).status_code == 403
    assert APIClient().post(TOKENS).status_code == 401
    assert service.post(TOKENS).json()["error"]["code"] == "identity_required"
    assert Token.objects.count() == 1


def test_it_works_on_every_interface_and_cannot_name_another_user(token):
    hinting = bearer(token, HTTP_X_OPENWEBUI_USER_ID="dave")
    chat = {"model": "quick", "user": "dave", "messages": [{"role": "user", "content": "Why?"}]}

    assert statuses_on_every_interface(hinting) == {200}
    assert bearer(token).post("/v1/chat/completions", chat).status_code == 200
    assert statuses_on_every_interface(bearer(token, HTTP_X_ON_BEHALF_OF="dave")) == {403}
    assert set(Turn.objects.values_list("user__external_id", flat=True)) == {"carol"}


ENDINGS = {
    "expiry": lambda token: Token.objects.update(expires_at=timezone.now()),
    "revoked key": lambda token: keys.revoke_key(key_id=token.key_id, now=timezone.now()),
    "disabled service": lambda token: User.objects.filter(service=None).update(is_active=False),
    "disabled user": lambda token: User.objects.filter(pk=token.user_id).update(is_active=False),
    "closed service": lambda token: services.close_account(user=token.key.user),
    "closed user": lambda token: services.close_account(user=token.user),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_it_ends_at_once(token, ending):
    assert whoami(token).status_code == 200
    ENDINGS[ending](Token.objects.get())

    assert statuses_on_every_interface(bearer(token)) == {401}
    assert whoami(token).json()["error"]["code"] == "invalid_token"


def test_revoking_a_key_leaves_the_tokens_of_its_successor(user, token):
    newer = make(client_for(user, is_service=True)).json()["token"]
    keys.revoke_key(key_id=user.api_keys.earliest("pk").pk, now=timezone.now())

    assert (whoami(token).status_code, whoami(newer).status_code) == (401, 200)


def test_a_key_or_a_token_costs_one_query(user, token):
    for secret in (keys.create_key(user=user), token):
        with CaptureQueriesContext(connection) as queries:
            bearers.resolve(secret)
        assert len(queries) == 1


def test_expired_tokens_are_deleted(service, token):
    Token.objects.update(expires_at=timezone.now())
    live = make(service).json()["token"]
    tasks.delete_expired_tokens()

    assert (Token.objects.count(), whoami(live).status_code) == (1, 200)

import json
import time

import jwt
import pytest
from django.contrib.auth.models import Group, Permission
from django.db import IntegrityError, connections
from hypothesis import given
from hypothesis import strategies as st

from apps.accounts.models import User
from apps.accounts.oidc import signing_keys
from apps.accounts.oidc.claims import group_names
from apps.accounts.oidc.signing_keys import FRESH_SECONDS, PAUSE_SECONDS, USABLE_SECONDS
from tests.accounts.factories import UserFactory
from tests.accounts.issuer import AUDIENCE, Issuer, private_key, public_jwk
from tests.accounts.support import bearer, statuses_on_every_interface, whoami
from tests.conftest import client_for

JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
)


@pytest.fixture
def issuer(db, settings):
    issuer = Issuer()
    settings.OIDC_ISSUER, settings.OIDC_AUDIENCE = issuer.url, [AUDIENCE]
    yield issuer
    issuer.stop()
    signing_keys.of_provider.cache_clear()


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock by which the provider's keys age."""
    waits = []
    monkeypatch.setattr(signing_keys, "monotonic", lambda: sum(waits))
    return waits.append


def status(token):
    return whoami(token).status_code


def test_a_subject_is_one_user_on_every_interface(issuer):
    names = [whoami(issuer.token(sub=sub)).json()["username"] for sub in ("u1", "u1", "u2")]

    assert names[0] == names[1] != names[2]
    assert statuses_on_every_interface(bearer(issuer.token(aud=["other", AUDIENCE]))) == {200}
    assert statuses_on_every_interface(bearer(issuer.token(), HTTP_X_ON_BEHALF_OF="u2")) == {403}
    assert bearer(issuer.token()).post("/api/v1/tokens").status_code == 403
    assert issuer.fetches == 1


def test_without_an_issuer_a_jwt_is_an_unknown_key(issuer, settings):
    settings.OIDC_ISSUER = ""

    assert (status(issuer.token()), issuer.fetches) == (401, 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"exp": 1_000_000_000}, "expired"),
        ({"exp": None}, "exp"),
        ({"nbf": 4_000_000_000}, "not yet valid"),
        ({"aud": "another-service"}, "Audience"),
        ({"aud": None}, "aud"),
        ({"iss": "https://elsewhere.invalid"}, "issuer"),
        ({"iss": None}, "iss"),
        ({"sub": None}, "sub"),
        ({"sub": 7}, "Subject"),
        ({"key": "second", "kid": "first"}, "Signature"),
        ({"key": "ec", "kid": "first"}, "alg"),
        ({"key": "second"}, "signing key"),
    ],
)
def test_a_bad_token_is_a_401_that_says_why(issuer, changes, cause):
    response = whoami(issuer.token(**changes))

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert cause in response.json()["error"]["message"]
    assert not User.objects.exists()


@pytest.mark.parametrize(("algorithm", "key"), [("none", None), ("HS256", "k" * 32)])
def test_only_a_public_key_signature_counts(issuer, algorithm, key):
    response = whoami(jwt.encode(issuer.claims(), key, algorithm, {"kid": "first"}))

    assert (response.status_code, issuer.fetches) == (401, 0)
    assert "algorithm" in response.json()["error"]["message"]


@given(claim=st.sampled_from(["sub", "aud", "iss", "exp", "nbf", "iat", "jti", "a"]), value=JSON)
def test_no_claim_causes_a_server_error(issuer, settings, claim, value):
    settings.OIDC_GROUPS_CLAIM = "a"

    assert status(issuer.token(**{claim: value})) in {200, 400, 401}


@given(field=st.sampled_from(["alg", "kid", "crit", "b64"]), value=JSON)
def test_an_altered_header_is_a_401(issuer, field, value):
    header = json.dumps({"alg": "RS256", "kid": "first", field: value}).encode()
    _, _, rest = issuer.token().partition(".")

    assert status(f"{jwt.utils.base64url_encode(header).decode()}.{rest}") == 401


def test_a_lone_key_needs_no_id_and_a_key_for_encryption_signs_nothing(issuer):
    issuer.key_set = json.dumps({"keys": [public_jwk("first"), public_jwk("ec") | {"use": "enc"}]})

    assert status(jwt.encode(issuer.claims(), private_key("first"), "RS256")) == 200
    assert status(issuer.token("ec")) == 401


def test_a_new_key_is_fetched_and_a_withdrawn_one_ends(issuer, wait):
    assert status(issuer.token()) == 200
    issuer.publish("first", "ec")
    wait(PAUSE_SECONDS)
    assert (status(issuer.token("ec")), status(issuer.token())) == (200, 200)

    issuer.publish("ec")
    wait(FRESH_SECONDS)
    assert (status(issuer.token()), status(issuer.token("ec"))) == (401, 200)


@pytest.mark.parametrize(("reply", "refusal"), [(200, 401), (500, 503)])
def test_unknown_key_ids_cause_one_fetch_in_each_pause(issuer, settings, wait, reply, refusal):
    settings.OIDC_JWKS_URL, issuer.status = f"{issuer.url}/certs", reply
    for fetches in (1, 2):
        assert {status(issuer.token(kid=f"unknown{n}")) for n in range(5)} == {refusal}
        assert issuer.fetches == fetches
        wait(PAUSE_SECONDS)


def test_known_keys_outlast_an_outage_for_a_while(issuer, api, wait):
    assert status(issuer.token()) == 200
    issuer.stop()
    wait(FRESH_SECONDS)
    assert (status(issuer.token()), status(issuer.token("second"))) == (200, 503)

    wait(USABLE_SECONDS)
    response = whoami(issuer.token())
    assert response.json()["error"]["code"] == "identity_provider_unavailable"
    assert response["Retry-After"] == str(PAUSE_SECONDS)
    assert api.get("/api/v1/me").status_code == 200


@pytest.mark.parametrize("reply", ["<html>", "[]", "{}", '{"keys": [{"kty": "RSA"}, 1]}'])
def test_a_useless_key_set_is_an_outage_that_passes(issuer, wait, reply):
    issuer.key_set = reply
    assert status(issuer.token()) == 503

    issuer.publish("first")
    wait(PAUSE_SECONDS)
    assert status(issuer.token()) == 200


def test_a_provider_that_goes_by_another_name_is_named_in_the_log(issuer, caplog):
    issuer.description["issuer"] += "/"

    assert status(issuer.token()) == 503
    assert "DEPTHAWARE_OIDC_ISSUER must equal" in caplog.text


def test_no_connection_is_held_during_a_fetch(issuer):
    ours, held = connections["default"], []
    ours.ensure_connection()
    issuer.on_fetch = lambda: held.append(ours.connection)

    assert (status(issuer.token()), held) == (200, [None])


def test_no_claim_leads_to_an_existing_account(issuer, user):
    root = UserFactory(username="root", email="root@example.com", is_staff=True, is_superuser=True)
    client_for(user, is_service=True).get("/api/v1/me", HTTP_X_ON_BEHALF_OF="root")
    existing = set(User.objects.values_list("username", flat=True))
    token = issuer.token(sub="root", preferred_username="root", email=root.email, is_staff=True)
    account = whoami(token).json()

    assert account["username"] not in existing
    assert not account["is_staff"]


@pytest.mark.parametrize("right", ["is_staff", "is_superuser"])
def test_its_users_cannot_be_made_staff(issuer, client, right):
    theirs = User.objects.get(username=whoami(issuer.token()).json()["username"])
    client.force_login(UserFactory(is_staff=True, is_superuser=True))
    form = {"username": theirs.username, right: "on"}
    page = client.post(f"/admin/accounts/user/{theirs.pk}/change/", form)

    assert b"cannot be staff" in page.content
    with pytest.raises(IntegrityError):
        User.objects.filter(pk=theirs.pk).update(**{right: True})


def test_a_disabled_user_is_refused(issuer):
    token = issuer.token(iat=int(time.time()))
    assert status(token) == 200
    User.objects.update(is_active=False)

    assert status(token) == 403


def test_groups_follow_the_claim_but_never_give_rights(issuer, settings):
    *_, editors = (Group.objects.create(name=name) for name in ("sales", "legal", "editors"))
    editors.permissions.add(Permission.objects.first())

    def groups_after(names):
        assert status(issuer.token(groups=names)) == 200
        return {group.name for group in User.objects.get().groups.all()}

    assert groups_after(["sales"]) == set()
    settings.OIDC_GROUPS_CLAIM = "groups"
    assert groups_after(["sales", "legal", "editors", "unheard of"]) == {"sales", "legal"}
    assert groups_after("legal") == {"legal"}
    assert groups_after(None) == set()
    assert Group.objects.count() == 3


def test_the_groups_claim_is_a_name_or_a_path():
    claims = {"https://example.com/groups": ["a"], "realm_access": {"roles": ["b", 1]}}

    assert group_names(claims, "https://example.com/groups") == {"a"}
    assert group_names(claims, "realm_access.roles") == {"b"}
    assert group_names(claims, "realm_access.roles.deeper") == set()

"""Nobody gains rights, locks everyone out, or erases more than they were told."""

import re

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group, Permission

from apps.accounts.keys import create_key, find_holder
from apps.accounts.models import ApiKey, User
from apps.accounts.services import ensure_external_user, ensure_provider_user
from tests.accounts.factories import UserFactory
from tests.conftest import client_for
from tests.console.conftest import signed_in
from tests.console.factories import text_of

USERS, KEYS, GROUPS = "/admin/accounts/user/", "/admin/accounts/apikey/", "/admin/auth/group/"
REFUSAL = "Make someone else a superuser first"
RIGHTS = ("is_active", "is_staff", "is_superuser")


@pytest.fixture
def me(root):
    return User.objects.get(username="root")


def superuser(**fields):
    return UserFactory(**dict.fromkeys(RIGHTS, True) | fields)


def manager_of(app):
    manager = UserFactory(is_staff=True)
    manager.groups.add(group := Group.objects.create(name="Managers"))
    group.permissions.set(Permission.objects.filter(content_type__app_label=app))
    return manager, group


def delete_chosen(client, *users, **confirmation):
    chosen = {"action": "delete_selected", "_selected_action": [user.pk for user in users]}
    return text_of(client.post(USERS, chosen | confirmation, follow=True))


def test_staff_who_may_change_groups_can_only_read_them(root, curator):
    manager, group = manager_of("auth")
    client, wanted = signed_in(manager), Permission.objects.get(codename="change_user")
    form = {"name": "Managers", "permissions": [wanted.pk]}

    assert "Managers" in text_of(client.get(f"{GROUPS}{group.pk}/change/"))
    for path in (f"{group.pk}/change/", "add/", f"{curator.groups.get().pk}/delete/"):
        assert client.post(GROUPS + path, form | {"post": "yes"}).status_code == 403
    assert wanted not in group.permissions.all()

    root.post(f"{GROUPS}{group.pk}/change/", form)
    assert list(group.permissions.all()) == [wanted]


def test_the_only_superuser_cannot_be_deleted(root, me, user):
    superuser(is_active=False)
    superuser(is_staff=False)

    assert REFUSAL in text_of(root.get(f"{USERS}{me.pk}/delete/", follow=True))
    assert REFUSAL in text_of(root.post(f"{USERS}{me.pk}/delete/", {"post": "yes"}, follow=True))
    assert REFUSAL in delete_chosen(root, user, me, post="yes")
    closing = client_for(me).delete("/api/v1/me")
    assert (closing.status_code, closing.json()["error"]["code"]) == (409, "last_superuser")
    assert User.objects.filter(pk__in=[me.pk, user.pk]).count() == 2


def test_one_of_two_superusers_can_go_but_not_both(root, me):
    second = superuser()

    assert REFUSAL in delete_chosen(root, me, second, post="yes")
    assert User.objects.filter(is_superuser=True).count() == 2

    root.post(f"{USERS}{me.pk}/delete/", {"post": "yes"})
    assert User.objects.get(is_superuser=True) == second


@pytest.mark.parametrize("right", RIGHTS)
def test_the_only_superuser_keeps_their_rights(root, me, right):
    form = {"username": "root"} | {each: "on" for each in RIGHTS if each != right}

    assert REFUSAL in text_of(root.post(f"{USERS}{me.pk}/change/", form))
    assert getattr(User.objects.get(pk=me.pk), right)

    superuser()
    root.post(f"{USERS}{me.pk}/change/", form)
    assert not getattr(User.objects.get(pk=me.pk), right)


def test_deleting_a_service_account_says_that_its_end_users_go_too(root, user, other_user):
    first, *_ = [ensure_external_user(service=user, external_id=name) for name in "abc"]
    ensure_external_user(service=other_user, external_id="a")
    before = User.objects.count()

    for page in (text_of(root.get(f"{USERS}{user.pk}/delete/")), delete_chosen(root, user, first)):
        shown = " ".join(BeautifulSoup(page, "lxml").get_text().split())
        assert "Accounts: 4" in shown
        assert "alice and the 3 end users of this service" in shown

    assert "2 end users were erased" in delete_chosen(root, user, first, post="yes")
    assert User.objects.count() == before - 4


def test_a_providers_user_is_offered_groups_but_no_staff_rights(root):
    outsider = ensure_provider_user(issuer="https://id.example", subject="7")
    readers, url = Group.objects.create(name="Readers"), f"{USERS}{outsider.pk}/change/"

    page = text_of(root.get(url))
    form = {"username": outsider.username, "groups": [readers.pk]}
    root.post(url, form)

    assert "https://id.example" in page
    assert not re.search(r'name="is_(staff|superuser)"', page)
    assert readers.user_set.get() == outsider


def new_key_form(client, user):
    page = BeautifulSoup(text_of(client.get(f"{KEYS}add/")), "lxml")
    hidden = page.select("#apikey_form input[type=hidden]")
    return {each["name"]: each["value"] for each in hidden} | {"user": user.pk}


def test_a_form_issues_one_key_however_often_it_is_sent(root, user):
    form = new_key_form(root, user)
    secret = re.search(r"da_[\w-]{40,}", text_of(root.post(f"{KEYS}add/", form)))[0]

    again = text_of(root.post(f"{KEYS}add/", form, follow=True))

    assert "issued already" in again
    assert secret not in again
    assert find_holder(secret).key_id == ApiKey.objects.get().pk
    root.post(f"{KEYS}add/", new_key_form(root, user))
    assert ApiKey.objects.count() == 2


def test_a_keys_page_shows_its_state_and_revokes_it(root, user):
    secret = create_key(user=user)
    url = f"{KEYS}{ApiKey.objects.get().pk}/change/"

    def state_and_button():
        page = BeautifulSoup(text_of(root.get(url)), "lxml")
        buttons = [each["name"] for each in page("button") if each.get_text().strip() == "Revoke"]
        label = next(each for each in page("label") if each.get_text().strip() == "State")
        return label.find_next(class_="readonly").get_text().split()[0], buttons

    state, (button,) = state_and_button()
    assert state == "Active"
    User.objects.filter(pk=user.pk).update(is_active=False)
    assert state_and_button() == ("Account", [button])
    User.objects.filter(pk=user.pk).update(is_active=True)

    root.post(url, {"name": "", button: ""})

    assert find_holder(secret) is None
    assert state_and_button() == ("Revoked", [])


def test_only_a_superuser_revokes_a_colleagues_key(user, curator):
    manager, _ = manager_of("accounts")
    for holder in (user, manager, curator):
        create_key(user=holder)
    chosen = {"action": "revoke", "_selected_action": [key.pk for key in ApiKey.objects.all()]}

    page = text_of(signed_in(manager).post(KEYS, chosen, follow=True))

    assert "Revoked 2 keys" in page
    assert ApiKey.objects.get(revoked_at=None).user == curator

import pytest
from django.test import Client
from playwright.sync_api import expect

from apps.accounts.models import User
from tests.chat.page.browsing import PASSWORD, choose_from_menu, press, send, sign_in
from tests.chat.support import GENERAL

NEW = "battery staple"


def test_the_menu_changes_the_password_and_closes_the_account(chat):
    dialog = chat.get_by_role("dialog")
    choose_from_menu(chat, "Change password")
    for current, again, complaint in (
        ("guess", NEW, "not your current"),
        (PASSWORD, "x", "differ"),
    ):
        dialog.get_by_label("Current password").fill(current)
        dialog.get_by_label("New password", exact=True).fill(NEW)
        dialog.get_by_label("New password again").fill(again)
        press(dialog, "Change password")
        expect(dialog.get_by_role("alert")).to_contain_text(complaint)
    dialog.get_by_label("New password again").fill(NEW)
    press(dialog, "Change password")
    expect(chat.locator("#account-note")).to_contain_text("changed")
    expect(send(chat, GENERAL).locator(".badge")).to_be_visible()
    choose_from_menu(chat, "Sign out")
    sign_in(chat, password=NEW)

    choose_from_menu(chat, "Close account")
    dialog.get_by_role("textbox").fill("bob")
    press(dialog, "Erase everything")
    expect(dialog.get_by_role("alert")).to_contain_text("not your username")
    dialog.get_by_role("textbox").fill("alice")
    press(dialog, "Erase everything")
    expect(chat.get_by_text("Your account is closed")).to_be_visible()
    assert [each.username for each in User.objects.all()] == ["bob"]


@pytest.fixture
def signed_in(user):
    user.set_password(PASSWORD)
    user.save()

    def new_session():
        client = Client()
        client.force_login(user)
        return client

    return new_session


def change(client, current, new):
    body = {"current_password": current, "new_password": new}
    return client.post("/api/v1/me/password", body, content_type="application/json")


def test_a_new_password_is_checked_and_ends_the_other_sessions(signed_in):
    here, elsewhere = signed_in(), signed_in()

    assert change(here, PASSWORD, "password").json()["error"]["field"] == "new_password"
    assert change(here, PASSWORD, NEW).status_code == 204
    assert [it.get("/api/v1/me").status_code for it in (here, elsewhere)] == [200, 401]


def test_guesses_at_the_current_password_are_limited(signed_in, settings):
    settings.SIGN_IN_LIMIT, client = (1, 60), signed_in()

    assert [change(client, it, NEW).status_code for it in ("guess", PASSWORD)] == [400, 429]


def test_what_a_signed_in_browser_gets_is_not_stored(signed_in):
    client = signed_in()

    for path in ("/", "/api/v1/conversations", "/api/v1/me/export"):
        assert "no-store" in client.get(path)["Cache-Control"]
    assert "no-store" not in client.get("/widget.js")["Cache-Control"]

import json
import threading

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from apps.vault.models import Document
from tests.chat.page.browsing import (
    API,
    PASSWORD,
    PHONE,
    box,
    choose_from_menu,
    drop,
    press,
    send,
    sideways,
    sign_in,
    submit,
)
from tests.chat.support import DEPOSIT, GENERAL, LEASE
from tests.support.live import eventually
from tests.support.model_server import Say
from tests.vault.factories import indexed_document

UNBROKEN = "W" * 150
# A reading has ended once the page has had its turn with the reply.
COUNT_LIST_READINGS = """() => {
    const usual = fetch;
    window.readings = { begun: 0, ended: 0 };
    window.fetch = async (url, options) => {
        if (!String(url).includes("conversations?")) return usual(url, options);
        readings.begun += 1;
        const reply = await usual(url, options);
        const body = await reply.json();
        setTimeout(() => (readings.ended += 1));
        return Object.assign(reply, { json: async () => body });
    };
}"""


def test_the_thread_follows_a_typed_yes_and_a_deletion(chat, lease):
    chat.reload()
    expect(send(chat, DEPOSIT).locator(".offer")).to_be_visible()
    quoted = send(chat, "yes")
    expect(quoted).to_contain_text("800 euros")
    expect(chat.locator(".offer")).to_have_count(0)

    press(quoted, "Wrong")
    chat.keyboard.type("Half typed")
    press(chat, "Delete document Mill Lane lease")
    expect(quoted.locator(".source")).to_contain_text("Deleted document")
    expect(chat.locator("#thread")).not_to_contain_text("800 euros")
    expect(quoted.get_by_role("textbox")).to_have_value("Half typed")


def test_a_file_of_the_same_name_may_replace_its_document(chat, worker):
    cards, edited = chat.locator("#documents li"), LEASE.replace("800", "950")
    drop(chat, "Lease.txt", LEASE)
    expect(cards).to_contain_text("Lease.txt")
    expect(cards.locator("time")).to_be_visible()
    worker.drain()
    expect(cards.locator(".status")).to_have_text("ready")

    drop(chat, "Lease.txt", edited)
    press(chat.get_by_role("dialog"), "Replace")
    expect(cards.locator(".status")).to_have_text("pending")
    worker.drain()
    expect(send(chat, f"Check my documents: {DEPOSIT}")).to_contain_text("950 euros")

    drop(chat, "Lease.txt", "Never sent.")
    press(chat.get_by_role("dialog"), "Cancel")
    drop(chat, "Lease.txt", edited)
    press(chat.get_by_role("dialog"), "Keep both")
    expect(chat.locator("#vault")).to_contain_text("duplicate of “Lease”")
    assert Document.objects.count() == 1

    drop(chat, "Copy.txt", edited)
    expect(cards.first).to_contain_text("duplicate of “Lease”")
    expect(cards.first).not_to_contain_text(str(Document.objects.get(title="Lease").pk))
    with chat.expect_file_chooser() as chooser:
        press(chat, "Replace document Copy")
    chooser.value.set_files({"name": "Trip.txt", "mimeType": "text/plain", "buffer": b"Lisbon."})
    expect(cards.locator(".title")).to_have_text(["Trip", "Lease"])


def test_on_a_phone_errors_show_in_what_is_open_and_a_failed_poll_recovers(chat, worker):
    chat.set_viewport_size(PHONE)
    send(chat, GENERAL)
    drop(chat, "lease.txt", LEASE)
    expect(chat.locator("#documents .status")).to_have_text("pending")
    chat.route(API, lambda route: route.abort())
    expect(chat.locator("#vault-outdated")).to_contain_text("out of date")

    press(chat, "Chats")
    press(chat, f"Delete conversation {GENERAL}")
    expect(chat.get_by_role("alert")).to_be_in_viewport()
    chat.unroute(API)
    worker.drain()
    expect(chat.locator("#documents .status")).to_have_text("ready")
    expect(chat.locator("#vault-outdated")).to_be_empty()

    choose_from_menu(chat, "About you")
    profile = chat.get_by_role("dialog")
    profile.get_by_role("textbox").fill("x" * 4001)
    press(profile, "Save")
    expect(profile.get_by_role("alert")).to_contain_text("4000")
    chat.keyboard.press("Escape")
    choose_from_menu(chat, "About you")
    expect(profile.get_by_role("textbox")).to_have_value("x" * 4001)


def test_a_tab_from_an_earlier_sign_in_says_so(chat, other_user, live_server):
    other_user.set_password(PASSWORD)
    other_user.save()
    elsewhere = chat.context.request
    token = elsewhere.get(f"{live_server.url}/login").text().split('token" value="')[1][:64]
    form = {"username": "bob", "password": PASSWORD, "csrfmiddlewaretoken": token}
    assert elsewhere.post(f"{live_server.url}/login", form=form).ok

    submit(chat, GENERAL)
    expect(chat.get_by_role("alert")).to_contain_text("earlier sign-in")
    expect(box(chat)).to_have_value(GENERAL)
    choose_from_menu(chat, "Sign out")
    expect(chat.get_by_role("alert")).to_contain_text("earlier sign-in")
    chat.get_by_role("link").click()
    expect(chat.get_by_role("button", name="Account: bob")).to_be_visible()
    expect(box(chat)).to_be_empty()


def export(chat):
    press(chat, "Account: alice")
    chat.get_by_role("link", name="Export my data").click()


def test_an_export_is_downloaded_or_says_why_not(chat):
    send(chat, GENERAL)
    with chat.expect_download() as download:
        export(chat)
    assert download.value.suggested_filename == "depthaware-export.json"
    assert GENERAL in json.dumps(json.loads(download.value.path().read_text()))

    Session.objects.all().delete()
    export(chat)
    expect(chat.get_by_role("alert")).to_contain_text("signed out")


@pytest.mark.parametrize(("is_signed_out", "shown"), [(False, "Rayleigh"), (True, "signed out")])
def test_a_failed_poll_does_not_leave_an_answer_thinking(
    chat, model, settings, is_signed_out, shown
):
    settings.FAST_MODEL, go_on, failed = "none", threading.Event(), []
    model.say(Say("Rayleigh scattering.", wait_for=go_on))
    submit(chat, GENERAL)
    chat.wait_for_url("**/#*")
    eventually(lambda: chat.title() and model.requests)
    second = chat.context.browser.new_page(storage_state=chat.context.storage_state())
    second.goto(chat.url)
    expect(second.locator(".turn")).to_contain_text("Thinking")

    second.route("**/conversations/*", lambda route: failed.append(route.abort()), times=1)
    eventually(lambda: second.title() and failed)
    if is_signed_out:
        Session.objects.all().delete()
    go_on.set()

    expect(second.locator(".turn")).to_contain_text(shown)
    expect(chat.locator(".facts")).to_be_visible()
    second.close()


def test_a_conversation_that_failed_to_open_opens_at_the_next_click(chat):
    send(chat, GENERAL)
    press(chat, "New conversation")
    link = chat.get_by_role("link", name=GENERAL)
    chat.route("**/conversations/*", lambda route: route.abort(), times=1)

    link.click()
    expect(chat.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(chat.locator("[aria-current=page]")).to_have_count(0)
    link.click()

    expect(chat.locator(".asked")).to_have_text([GENERAL])


def test_the_list_catches_up_with_what_happened_during_a_rename(chat):
    send(chat, GENERAL)
    press(chat, f"Rename conversation {GENERAL}")
    chat.keyboard.insert_text("x" * 201)
    press(chat, "New conversation")
    expect(chat.get_by_role("alert")).to_contain_text("200")
    chat.evaluate(COUNT_LIST_READINGS)
    send(chat, DEPOSIT)
    # Otherwise the answer's own refresh of the list may come after the field has closed.
    eventually(lambda: chat.evaluate("readings.begun > 0 && readings.begun === readings.ended"))

    chat.get_by_label("Name", exact=True).press("Escape")

    expect(chat.locator("#conversation-list a")).to_have_text([DEPOSIT, GENERAL])
    expect(chat.locator("[aria-current=page]")).to_have_text(DEPOSIT)


def test_conversations_move_up_and_are_renamed(chat):
    links = chat.locator("#conversation-list a")
    send(chat, GENERAL)
    press(chat, "New conversation")
    send(chat, DEPOSIT)
    expect(links).to_have_text([DEPOSIT, GENERAL])
    links.last.click()
    expect(chat.locator(".asked")).to_have_text([GENERAL])
    send(chat, "Who wrote Tosca?")
    expect(links).to_have_text([GENERAL, DEPOSIT])

    press(chat, f"Rename conversation {GENERAL}")
    chat.keyboard.type("Not this")
    chat.keyboard.press("Escape")
    press(chat, f"Rename conversation {GENERAL}")
    chat.keyboard.type("Sky\n")
    expect(links).to_have_text(["Sky", DEPOSIT])
    chat.reload()
    expect(links).to_have_text(["Sky", DEPOSIT])


def test_nothing_scrolls_sideways(chat, user, model):
    indexed_document(user, UNBROKEN, f"{LEASE} {UNBROKEN}")
    model.say(f"{UNBROKEN}\n\n```\n{UNBROKEN}\n```\n\n|{UNBROKEN}|\n|-|\n|1|")
    chat.reload()
    send(chat, f"{DEPOSIT} {UNBROKEN}")
    chat.set_viewport_size({"width": 1280, "height": 800})
    assert sideways(chat) == []

    chat.set_viewport_size({"width": 320, "height": 600})
    for opener in ("Chats", "Vault", UNBROKEN):
        assert sideways(chat) == []
        press(chat, opener)
    expect(chat.locator("#passage")).to_be_visible()
    assert sideways(chat) == []
    chat.context.clear_cookies()
    chat.reload()
    assert sideways(chat) == []
    sign_in(chat)

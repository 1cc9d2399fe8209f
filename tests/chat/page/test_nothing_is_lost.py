import threading

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from apps.chat.models import Conversation, Turn
from tests.chat.page.browsing import API, box, choose_from_menu, press, send, sign_in, submit
from tests.chat.support import DEPOSIT, GENERAL
from tests.support.live import eventually
from tests.support.model_server import Say
from tests.vault.factories import indexed_document

PERU = "What is the capital of Peru?"
EXCESS = "What is the excess on my home insurance claim?"


def test_an_answer_goes_on_while_another_conversation_is_open(chat, model, settings):
    settings.FAST_MODEL, go_on = "none", threading.Event()
    model.say(Say("Rayleigh scattering.", wait_for=go_on), "Lima.")
    submit(chat, GENERAL)
    eventually(lambda: chat.title() and model.requests)

    press(chat, "New conversation")
    expect(send(chat, PERU).locator(".answer")).to_have_text("Lima.")
    chat.get_by_role("link", name=GENERAL).click()
    expect(chat.get_by_role("button", name="Stop")).to_be_visible()
    chat.get_by_role("link", name=PERU).click()
    go_on.set()
    expect(chat.locator("#conversation-list [aria-busy=true]")).to_have_count(0)
    expect(chat.locator(".answer")).to_have_text(["Lima."])

    chat.get_by_role("link", name=GENERAL).click()
    expect(chat.locator(".answer")).to_have_text(["Rayleigh scattering."])


def test_stopped_words_reach_the_next_prompt_and_outlast_a_reload(chat, model, settings):
    settings.FAST_MODEL, settings.HEARTBEAT_SECONDS = "none", 1
    model.say(Say("Sunlight scatters off the air", hang_after=2), "Scattering.")
    submit(chat, GENERAL)
    expect(chat.locator(".answer")).to_have_text("Sunlight scatters")
    press(chat, "Stop")

    send(chat, "make it shorter")
    assert "Sunlight scatters" in model.requests[-1].text
    chat.reload()
    expect(chat.locator(".answer")).to_have_text(["Sunlight scatters", "Scattering."])
    expect(chat.locator(".turn").first).to_contain_text("Stopped.")


def test_a_stop_before_the_first_word_and_another_try_make_one_conversation(chat, model, settings):
    settings.FAST_MODEL, settings.HEARTBEAT_SECONDS = "none", 1
    model.say(Say(hang=True), "Scattering.")
    submit(chat, GENERAL)
    eventually(lambda: chat.title() and model.requests)
    press(chat, "Stop")
    press(chat, "Try again")

    expect(chat.locator(".answer").last).to_have_text("Scattering.")
    assert Conversation.objects.count() == 1


def test_the_box_outlasts_a_refusal_and_an_expired_session(chat, model, settings):
    too_long = "word " * 7000
    submit(chat, too_long)
    expect(chat.get_by_role("alert")).to_contain_text("32,000")
    expect(box(chat)).to_have_value(too_long)

    settings.MAX_QUESTION_CHARS = 25
    submit(chat, PERU)
    expect(chat.get_by_role("alert")).to_contain_text("25")
    expect(box(chat)).to_have_value(PERU)

    send(chat, GENERAL)
    chat.get_by_label("Contemplate").check()
    Session.objects.all().delete()
    submit(chat, PERU)
    expect(chat.get_by_role("alert")).to_contain_text("signed out")
    expect(box(chat)).to_have_value(PERU)
    chat.get_by_role("alert").get_by_role("link", name="Sign in").click()
    sign_in(chat)
    expect(box(chat)).to_have_value(PERU)
    expect(chat.get_by_label("Contemplate")).to_be_checked()
    expect(chat.locator(".asked")).to_have_text([GENERAL])


def test_another_try_accepts_the_offer_that_failed_and_no_other(chat, user, assistant, lease):
    indexed_document(user, "Home insurance", "The excess on each home insurance claim is 250.")
    first, second = send(chat, DEPOSIT), send(chat, EXCESS)
    faithful, assistant.handler = assistant.handler, lambda _: Say(status=500)
    press(first, "Yes, please")
    expect(chat.locator(".turn .error")).to_be_visible()
    assistant.handler = faithful

    chat.reload()
    press(chat, "Try again")
    expect(chat.locator(".turn").nth(3).locator(".facts")).to_be_visible()
    assert Turn.objects.latest("created_at").question == DEPOSIT
    expect(second.locator(".offer")).to_be_visible()


def test_a_double_click_on_send_does_not_stop_the_answer(chat, model, settings):
    settings.FAST_MODEL, go_on = "none", threading.Event()
    model.say(Say("Rayleigh scattering.", wait_for=go_on))
    box(chat).fill(GENERAL)

    chat.get_by_role("button", name="Send").dblclick(delay=60)

    expect(chat.get_by_role("button", name="Stop")).to_be_visible()
    go_on.set()
    expect(chat.locator(".answer")).to_have_text("Rayleigh scattering.")


def test_a_question_that_waits_behind_a_stopped_one_outlasts_a_reload(chat, model, settings):
    settings.FAST_MODEL, settings.HEARTBEAT_SECONDS = "none", 2
    model.say(Say("Sunlight scatters off the air", hang_after=2))
    submit(chat, GENERAL)
    expect(chat.locator(".answer")).to_have_text("Sunlight scatters")
    # So that the page never learns that the stopped words are saved.
    chat.route("**/api/v1/conversations/*", lambda route: route.abort())
    press(chat, "Stop")
    submit(chat, PERU)
    expect(box(chat)).to_be_empty()

    chat.reload()

    expect(box(chat)).to_have_value(PERU)


def test_a_question_that_was_answered_does_not_come_back(chat):
    send(chat, GENERAL)
    chat.reload()

    expect(chat.locator(".asked")).to_have_text([GENERAL])
    expect(box(chat)).to_be_empty()


def test_an_edit_of_the_profile_outlasts_a_slow_save_and_an_expired_session(chat, user):
    dialog, held = chat.get_by_role("dialog"), []
    choose_from_menu(chat, "About you")
    dialog.get_by_role("textbox").fill("I sail.")
    chat.route(API, lambda route: held.append(route), times=1)
    press(dialog, "Save")
    dialog.get_by_role("textbox").fill("I sail. I cook.")
    eventually(lambda: chat.title() and held)
    held[0].continue_()
    expect(dialog.get_by_role("alert")).to_contain_text("Save again")

    Session.objects.all().delete()
    press(dialog, "Save")
    dialog.get_by_role("link", name="Sign in").click()
    sign_in(chat)
    choose_from_menu(chat, "About you")
    expect(dialog.get_by_role("textbox")).to_have_value("I sail. I cook.")

    dialog.get_by_role("textbox").fill("Never saved.")
    chat.keyboard.press("Escape")
    choose_from_menu(chat, "Sign out")
    sign_in(chat)
    choose_from_menu(chat, "About you")
    expect(dialog.get_by_role("textbox")).to_have_value("I sail.")

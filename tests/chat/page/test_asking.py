from uuid import uuid4

from playwright.sync_api import expect

from tests.answercache.faq.shop import ANSWERS, REFUND, VAGUE, open_shop
from tests.chat.page.browsing import drop, send
from tests.chat.support import DEPOSIT, GENERAL, LEASE
from tests.support.model_server import Say
from tests.vault.factories import indexed_document, library_of

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_a_users_day(chat, assistant, worker):
    drop(chat, "lease.txt", f"Tenancy terms follow.\n\n{LEASE}")
    expect(chat.locator("#documents .status")).to_have_text("pending")
    worker.drain()
    expect(chat.locator("#documents .status")).to_have_text("ready")
    expect(chat.locator("#topics li")).to_have_count(1)

    expect(send(chat, DEPOSIT).locator(".badge")).to_contain_text("Model")
    chat.get_by_role("button", name="Yes, please").press("Enter")
    cited = chat.locator(".turn").nth(1)
    expect(cited.locator(".badge")).to_contain_text("Your documents")
    cited.locator(".marker").first.click()
    expect(chat.locator("#passage mark")).to_contain_text("800 euros")
    chat.keyboard.press("Escape")

    cached = send(chat, DEPOSIT)
    expect(cached.locator(".badge")).to_contain_text("Cache")
    cached.get_by_role("button", name="Wrong").click()
    chat.keyboard.type("It went up.\n")
    expect(cached.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
    expect(send(chat, DEPOSIT).locator(".badge")).to_contain_text("Model")

    chat.locator(".turn").last.get_by_role("button", name="Answer afresh").click()
    expect(chat.locator(".turn").nth(4).locator(".badge")).to_contain_text("Model")
    chat.reload()
    expect(chat.locator(".turn")).to_have_count(5)
    expect(chat.locator("#conversation-list [aria-current]")).to_have_text(DEPOSIT)


def test_markup_shows_as_text_on_a_phone(chat, user, model):
    indexed_document(user, MARKUP, LEASE)
    chat.set_viewport_size({"width": 360, "height": 700})
    chat.emulate_media(color_scheme="dark")
    chat.reload()
    expect(chat.locator("#documents .title")).to_have_text(MARKUP)
    model.say(f"**Strong** {MARKUP} ![leak](//localhost/leak.png) [run](javascript:alert(2))")
    turn = send(chat, f"{DEPOSIT} {MARKUP}")

    for part in (".asked", ".answer", ".offer"):
        expect(turn.locator(part)).to_contain_text(MARKUP)
    expect(turn.locator("strong")).to_have_text("Strong")
    expect(chat.locator("main img, .panel img, b, [href^=javascript]")).to_have_count(0)
    assert chat.evaluate("document.documentElement.scrollWidth") == 360
    chat.get_by_role("button", name="Vault", exact=True).click()
    expect(chat.locator("#documents .title")).to_be_visible()


def test_a_phones_drawers_open_for_a_dropped_file_and_close_for_the_open_conversation(chat, worker):
    chat.set_viewport_size({"width": 360, "height": 700})
    notice = send(chat, GENERAL)
    expect(notice.locator(".badge")).to_contain_text("Notice")
    expect(notice.get_by_role("button")).to_have_count(0)

    drop(chat, "lease.txt", LEASE)
    expect(chat.locator("#documents .status")).to_be_visible()
    worker.drain()
    chat.get_by_role("button", name="lease", exact=True).click()
    expect(chat.locator("#passage-text")).to_have_text(LEASE)
    chat.get_by_role("button", name="Close").click()

    chat.get_by_role("button", name="Chats").click()
    chat.get_by_role("link", name=GENERAL).click()
    expect(notice).to_be_visible()


def test_a_link_to_a_deleted_conversation_starts_a_new_one(chat, model):
    chat.evaluate("id => location.hash = id", str(uuid4()))
    expect(chat.locator("#problem")).to_be_visible()

    expect(send(chat, GENERAL).locator(".answer")).to_have_text(model.default)


def test_a_failed_answer_can_be_tried_again_and_a_slow_one_stopped(chat, model, settings):
    settings.HEARTBEAT_SECONDS = 0.05
    model.say(Say(status=500), Say("The sky is blue", hang_after=2))

    send(chat, GENERAL).get_by_role("button", name="Try again").click()
    expect(chat.locator(".answer").last).to_contain_text("The sky")
    chat.get_by_role("button", name="Stop").click()
    assert model.requests[-1].disconnected.wait(20)


def test_too_many_failed_sign_ins_are_a_429(client, user, settings):
    settings.SIGN_IN_LIMIT = (1, 60)
    tries = [client.post("/login", {"username": "alice", "password": "x"}) for _ in range(2)]

    assert [response.status_code for response in tries] == [200, 429]
    assert int(tries[1]["Retry-After"]) <= 60


def test_a_suggestion_is_a_button_that_serves_its_entry(chat):
    open_shop()

    send(chat, VAGUE).get_by_role("button", name=REFUND).click()

    expect(chat.locator(".turn").nth(1)).to_contain_text(ANSWERS[REFUND])
    expect(chat.locator(".suggestions")).to_have_count(0)


def test_a_librarys_quote_is_an_answer_with_its_name_and_a_passage_that_opens(chat):
    library_of(Lease=LEASE)

    turn = send(chat, DEPOSIT)

    expect(turn.locator(".badge")).to_contain_text("Quoted from Help centre")
    expect(turn.get_by_role("button", name="Wrong")).to_be_visible()
    expect(turn.locator(".source")).to_contain_text("Help centre")
    turn.locator(".source").click()
    expect(chat.locator("#passage mark")).to_contain_text("800 euros")

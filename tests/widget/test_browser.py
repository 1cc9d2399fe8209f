import json
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.accounts import keys, services, tokens
from apps.accounts.models import Site, Token, User, Visit
from apps.answercache.models import Flag
from apps.chat.models import Conversation
from apps.widget.sites import script_tag
from tests.answercache.faq.shop import ANSWERS, CANADA, REFUND, VAGUE, open_shop
from tests.chat.support import DEPOSIT, LEASE
from tests.support.browser import browser, page  # noqa: F401
from tests.support.live import eventually
from tests.support.model_server import Say
from tests.vault.factories import document_in, indexed_document, library_of, replace_text
from tests.widget.browsing import launcher, open_chat, send
from tests.widget.support import KETTLE, RETURNS, UNKNOWN, host_server

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
OVERBEARING_STYLES = """<style>
    html { font-size: 62.5%; direction: rtl; }
    * { color: red !important; font: italic 40px serif !important; letter-spacing: 9px !important; }
    body > :not(p, input), button, dialog { display: none !important; }
    body { --brand: red; --text: red; text-transform: uppercase; }
</style>"""
LOOKS = """element => [element, ...element.querySelectorAll("*")].map(each => {
  const { color, font, letterSpacing, textTransform, direction, padding } = getComputedStyle(each);
  return [each.clientWidth, color, font, letterSpacing, textTransform, direction, padding];
})"""


def html(*head):
    viewport = '<meta name="viewport" content="width=device-width">'
    return f"<!doctype html>{viewport}{''.join(head)}<p>Kettles</p><input aria-label=Search>"


@pytest.fixture
def tag(site, live_server):
    return script_tag(site, live_server.url)


@pytest.fixture
def host(site, tag, page):  # noqa: F811
    with host_server() as server:
        server.pages = {"/": html(tag), "/next": html(tag)}
        change(site, origins=[server.origin])
        yield server
        page.goto("about:blank")


@pytest.fixture
def chat(page, host):  # noqa: F811
    return page


def change(site, **fields):
    Site.objects.filter(pk=site.pk).update(**fields)


def test_another_origin_gets_a_cited_answer_and_an_edit_at_once(chat, host, site):
    library = library_of(everyone=False, sites=[site], Returns=f"Our promise.\n\n{RETURNS}")
    open_chat(chat, host.origin)
    expect(chat.locator("#privacy")).to_contain_text("Staff may read your questions")

    turn = send(chat, KETTLE)
    expect(turn.locator(".answer")).to_contain_text("30 days")
    expect(turn.locator(".origin")).to_have_text("Quoted, not written by AI")
    turn.locator(".source").click()
    expect(chat.locator("#passage mark")).to_contain_text("30 days")
    expect(chat.locator("#passage-note")).to_contain_text("Help centre")
    chat.keyboard.press("Escape")
    expect(send(chat, KETTLE).locator(".answer")).to_contain_text("30 days")

    replace_text(document_in(library, "Returns"), RETURNS.replace("30", "14"))
    expect(send(chat, KETTLE).locator(".answer")).to_contain_text("14 days")

    chat.goto(f"{host.origin}/next")
    expect(chat.locator(".turn")).to_have_count(3)
    expect(chat.locator(".turn").first).to_contain_text("A source has changed since")
    assert chat.context.cookies() == []


def test_an_origin_that_is_not_listed_is_refused(chat, tag, site, live_server):
    ask = """url => fetch(url, { method: "POST", mode: "no-cors", body: '{"question": "Hi?"}' })"""
    with host_server() as stranger:
        stranger.pages["/"] = html(tag)
        with chat.expect_console_message(lambda it: "one of the site's origins" in it.text):
            chat.goto(stranger.origin)
        with chat.expect_response("**/ask") as asked:
            chat.evaluate(ask, f"{live_server.url}/api/v1/sites/{site.pk}/ask")

    assert asked.value.status == 403
    expect(launcher(chat)).to_have_count(0)
    assert not Visit.objects.exists()


def test_a_visit_by_keyboard_under_a_strict_policy(chat, host, site, live_server):
    open_shop()
    change(site, name=MARKUP, greeting=MARKUP, starters=[CANADA])
    host.policy = (
        f"default-src 'none'; script-src {live_server.url}; connect-src {live_server.url}; "
        "require-trusted-types-for 'script'"
    )
    chat.add_init_script(
        "heard = []; for (const name of ['securitypolicyviolation', 'keydown'])"
        "addEventListener(name, event => heard.push(event.key ?? event.violatedDirective))"
    )
    chat.goto(host.origin)
    launcher(chat).press("Enter")
    expect(chat.get_by_label("Your question")).to_be_focused()
    for part in ("#title", "#greeting"):
        expect(chat.locator(part)).to_have_text(MARKUP)

    chat.keyboard.press("Shift+Tab")
    chat.keyboard.press("Enter")
    expect(chat.locator("#announcer")).to_contain_text(ANSWERS[CANADA])
    chat.get_by_role("button", name="Wrong").press("Enter")
    chat.keyboard.type("It is 15.\n")
    expect(chat.locator(".correction .contact")).to_be_visible()
    assert Flag.objects.values_list("comment", "question").get() == ("It is 15.", CANADA)

    chat.get_by_label("New conversation").press("Enter")
    unanswered = send(chat, VAGUE)
    expect(unanswered.locator(".contact")).to_have_attribute("href", site.contact_link)
    unanswered.get_by_role("button", name=REFUND).press("Enter")
    expect(chat.locator(".turn").last).to_contain_text(ANSWERS[REFUND])
    chat.keyboard.press("Escape")
    expect(launcher(chat)).to_be_focused()
    expect(chat.locator("#panel")).to_be_hidden()
    assert chat.evaluate("heard") == []


def test_a_nonce_on_the_tag_covers_the_chats_modules(chat, host, tag, live_server):
    host.policy = f"default-src 'none'; script-src 'nonce-abc123'; connect-src {live_server.url}"
    host.pages["/"] = html(tag.replace("async", 'async nonce="abc123"'))
    open_chat(chat, host.origin)

    expect(send(chat, UNKNOWN)).to_contain_text("I don't have an answer")


def test_the_pages_styles_and_the_widgets_do_not_meet(chat, host, tag):
    host.pages |= {"/styled": html(OVERBEARING_STYLES, tag), "/bare": html()}
    own_looks = "html > body > :is(p, input)"
    chat.goto(f"{host.origin}/bare")
    before = [each.evaluate(LOOKS) for each in chat.locator(own_looks).all()]

    open_chat(chat, host.origin)
    expect(chat.locator("#privacy")).not_to_be_empty()
    assert [each.evaluate(LOOKS) for each in chat.locator(own_looks).all()] == before
    plain = chat.locator("#panel").evaluate(LOOKS)
    chat.keyboard.press("Escape")

    open_chat(chat, f"{host.origin}/styled")
    expect(chat.locator("#privacy")).not_to_be_empty()
    assert chat.locator("#panel").evaluate(LOOKS) == plain


def test_on_a_phone_it_streams_stops_and_says_when_the_budget_is_spent(
    chat, host, site, model, settings
):
    settings.HEARTBEAT_SECONDS, settings.FAST_MODEL = 0.05, "none"
    change(site, daily_limit=2, modes=["quick", "thoughtful"])
    table = "| a |\n|--:|\n| 1 |\n\n3. `x`\n\n```\n<b>\n```"
    model.say(f"**Puccini** {MARKUP}\n\n{table}", Say("The sky is blue", hang_after=2))
    chat.set_viewport_size({"width": 360, "height": 700})
    open_chat(chat, host.origin)
    assert chat.locator("#panel").evaluate("it => [it.offsetWidth, it.offsetHeight]") == [360, 700]

    chat.get_by_label("Mode").select_option("quick")
    answer = send(chat, UNKNOWN).locator(".answer")
    expect(answer).to_contain_text(MARKUP)
    expect(answer.locator("strong, td, ol[start='3'] code, pre code")).to_have_text(
        ["Puccini", "1", "x", "<b>"]
    )
    assert Conversation.objects.get().turns.get().mode == "quick"
    chat.get_by_label("Your question").fill("Why is the sky blue?")
    chat.get_by_role("button", name="Send").click()
    expect(chat.locator(".answer").last).to_contain_text("The sky")
    chat.get_by_role("button", name="Stop").click()
    assert model.requests[-1].disconnected.wait(20)

    spent = send(chat, "What is the capital of Peru?")
    expect(spent).to_contain_text("reached its limit for today")
    expect(spent.get_by_role("link", name="Contact us")).to_be_visible()


def test_nothing_typed_or_stopped_is_lost_on_the_way_to_another_page(
    chat, host, site, model, settings
):
    settings.HEARTBEAT_SECONDS, settings.FAST_MODEL = 1, "none"
    change(site, modes=["quick", "thoughtful"])
    model.say(Say(hang=True), Say("The sky is blue", hang_after=2), "Blue.")
    open_chat(chat, host.origin)
    box, too_long = chat.get_by_label("Your question"), "word " * 500
    chat.get_by_label("Mode").select_option("quick")
    box.fill("Why is the sky blue?")
    box.press("Enter")
    eventually(lambda: box.is_visible() and model.requests)
    for name in ("Stop", "Try again"):
        chat.get_by_role("button", name=name).click()
    expect(chat.locator(".answer").last).to_have_text("The sky")
    chat.get_by_role("button", name="Stop").click()
    send(chat, "make it shorter")
    assert "The sky\n" in model.requests[-1].text
    assert (Visit.objects.count(), Conversation.objects.count()) == (1, 1)

    box.fill(too_long)
    box.press("Enter")
    expect(chat.get_by_role("alert")).to_contain_text("the limit is 2,000")
    chat.goto(f"{host.origin}/next")
    expect(chat.locator(".answer")).to_have_text(["", "The sky", "Blue."])
    expect(box).to_have_value(too_long)
    expect(chat.get_by_label("Mode")).to_have_value("quick")


def test_a_visitor_whose_token_has_ended_carries_on_as_a_new_one(chat, host):
    chat.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('Blocked') } })"
    )
    open_chat(chat, host.origin)
    send(chat, UNKNOWN), send(chat, UNKNOWN)
    assert (Visit.objects.count(), Conversation.objects.count()) == (1, 1)
    Visit.objects.update(digest="")

    expect(send(chat, UNKNOWN).locator(".answer")).to_contain_text("I don't have an answer")
    assert (Visit.objects.count(), Conversation.objects.count()) == (2, 2)


def test_a_page_passes_its_users_token_and_a_new_one_when_that_expires(chat, host, tag, user):
    key_id = keys.find_holder(keys.create_key(user=user, is_service=True)).key_id
    customer = services.ensure_external_user(service=user, external_id="42")
    indexed_document(customer, "Lease", LEASE)

    def grant():
        Token.objects.all().delete()
        later = timezone.now() + timedelta(hours=1)
        token = tokens.create_token(key_id=key_id, user=customer, expires_at=later)
        host.pages["/token"] = json.dumps({"token": token})
        return token

    grant()
    host.pages["/"] = html(tag.replace("async", 'async data-token-url="/token"'))
    open_chat(chat, host.origin)
    offer = send(chat, DEPOSIT).get_by_role("button", name="Yes, please")
    expect(chat.locator("#privacy")).to_be_empty()
    token = grant()
    offer.click()
    expect(chat.locator(".answer").last).to_contain_text("800 euros")
    assert not User.objects.filter(is_visitor=True).exists()

    host.pages["/next"] = html(tag.replace("async", f'async data-token="{token}"'))
    chat.goto(f"{host.origin}/next")
    expect(chat.locator(".turn")).to_have_count(2)
    chat.evaluate("delete document.querySelector('[data-token]').dataset.token")
    expect(chat.locator(".turn")).to_have_count(0)
    expect(chat.locator("#privacy")).to_contain_text("Staff may read")

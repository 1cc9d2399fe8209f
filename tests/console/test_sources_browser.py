"""A curator cites a passage, sees it change, and edits a model's proposal, in a real browser."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.answercache.citing.factories import ANSWER, POLICY, QUESTION, policy
from tests.answercache.factories import find
from tests.console.factories import ARTICLES, FAQ, share_session
from tests.console.test_browser import MARKUP, go
from tests.console.test_proposals import FREE, SHIPPING
from tests.encyclopedia.factories import find_canonical
from tests.support.browser import browser, page  # noqa: F401
from tests.vault.factories import replace_text

TEXT = POLICY.replace("well.", f"well, `{MARKUP}`.")


def cite(page, words, expected):  # noqa: F811
    page.get_by_label("Find a passage").fill(words)
    page.get_by_role("button", name="Find passages").click()
    page.locator("#cited-found > div", has_text=expected).get_by_role("button").click()
    expect(page.locator("#cited-list")).to_contain_text(expected)
    expect(page.locator("#cited-found")).to_be_hidden()


def save(page):  # noqa: F811
    page.get_by_role("button", name="Save", exact=True).click()


def test_citing_reviewing_and_proposing(page, live_server, console, user, model, worker):  # noqa: F811
    document = policy(text=TEXT)
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    share_session(page, console, live_server.url)

    page.goto(f"{live_server.url}{FAQ}add/")
    page.fill("#id_question_text", QUESTION)
    page.fill("#id_answer_text", ANSWER)
    cite(page, "", "Unused items")
    cite(page, "courier", "Orders over")
    page.get_by_role("button", name="Remove source 2").click()
    expect(page.locator("#cited-list")).not_to_contain_text("Orders over")
    save(page)
    page.wait_for_url(f"**{FAQ}")
    assert len(find(user, QUESTION).citations) == 1

    replace_text(document, TEXT.replace("30 days", "14 days"))
    worker.drain()
    go(page, "Review")
    expect(page.locator("del")).to_have_text("30")
    expect(page.locator("ins")).to_have_text("14")
    expect(page.locator(".old-and-new")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Edit", exact=True).click()
    page.fill("#id_answer_text", ANSWER.replace("30", "14"))
    save(page)
    expect(page.locator("#changes")).to_contain_text("Cited passages")
    page.get_by_role("button", name="Save these changes").click()
    expect(page.get_by_text("Nothing to review here.")).to_be_visible()
    assert "14 days" in find(user, QUESTION).answer

    model.handler = lambda asked: {"entries": [SHIPPING]}
    console.post(reverse("admin:faq_propose", args=[document.pk]))
    worker.drain()
    go(page, "Review")
    page.get_by_role("link", name="Edit", exact=True).click()
    expect(page.locator("#cited-list")).to_contain_text("Orders over")
    save(page)
    expect(page.get_by_text("Nothing to review here.")).to_be_visible()
    assert find(user, FREE).citations

    page.goto(f"{live_server.url}{ARTICLES}add/")
    page.fill("#id_question", "When do parcels leave?")
    page.fill("#id_answer", "On the next working day.")
    cite(page, "", "Orders over")
    save(page)
    page.wait_for_url(f"**{ARTICLES}")
    assert find_canonical(user, "When do parcels leave?").citations

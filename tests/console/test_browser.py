"""A curator's day, in a real browser."""

from playwright.sync_api import expect

from apps.answercache.models import FaqEntry
from apps.console.tasks import find_candidates
from tests.accounts.factories import UserFactory
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, vote
from tests.answercache.faq.factories import answer_to
from tests.console.factories import asked_by
from tests.support.browser import browser, page  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)>"
POPULAR = f"Is {MARKUP} valid HTML?"
FILE = (
    "Our FAQ\n\nAnswer;Question;Answer format\n"
    f"Use the **menu**. {MARKUP};{EXPORT};markdown\nYes.;{MARKUP}?;\n"
)


def go(page, link):  # noqa: F811
    page.locator("#nav-sidebar-apps").get_by_role("link", name=link).click()


def test_a_curators_day(page, live_server, curator, user, model):  # noqa: F811
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    curator.set_password("correct horse")
    curator.save()
    page.goto(f"{live_server.url}/admin/")
    page.fill("[name=username]", curator.username)
    page.fill("[name=password]", "correct horse")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Where answers came from")).to_be_visible()

    go(page, "Import and export")
    upload = {"name": "faq.csv", "mimeType": "text/csv", "buffer": FILE.encode("cp1252")}
    page.get_by_label("Import a file").set_input_files(upload)
    page.get_by_role("button", name="Preview changes").click()
    expect(page.locator("#result")).to_contain_text("Preview: 2 created")
    expect(page.locator("#result")).to_contain_text(MARKUP)
    assert not FaqEntry.objects.exists()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#result")).to_contain_text("Imported: 2 created")

    go(page, "Test a question")
    page.get_by_label("Question", exact=True).fill(EXPORT_REWORDED)
    page.keyboard.press("Enter")
    expect(page.locator("#winner strong")).to_have_text("menu")
    expect(page.locator("#winner")).to_contain_text(MARKUP)

    page.get_by_label("Teach any entry").select_option(label=EXPORT)
    page.get_by_role("button", name="Add as a counter-example").click()
    expect(page.locator("#winner")).to_contain_text("counter-example")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#winner strong")).to_have_text("menu")

    vote(user, FaqEntry.objects.get(question_text=EXPORT), accepted=False, comment=f"No {MARKUP}")
    go(page, "Review")
    expect(page.locator("article")).to_contain_text(f"No {MARKUP}")
    page.get_by_role("link", name="Fix the answer").click()
    page.fill("[name=answer_text]", "Use the *toolbar*.")
    expect(page.locator("#preview em")).to_have_text("toolbar")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#changes ins")).to_have_text("*toolbar*.")
    page.get_by_role("button", name="Keep editing").click()
    assert "menu" in answer_to(curator, EXPORT)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Save these changes").click()
    expect(page.get_by_text("Nothing to review here.")).to_be_visible()
    assert answer_to(user, EXPORT_REWORDED) == "Use the *toolbar*."

    asked_by(UserFactory.create_batch(10), POPULAR)
    find_candidates()
    model.say(f"No, {MARKUP} lacks an `alt`.")
    go(page, "Gaps")
    expect(page.locator("article h2")).to_have_text(POPULAR)
    go(page, "Review")
    page.get_by_role("link", name="Candidates").click()
    expect(page.locator("article h3")).to_have_text(POPULAR)
    page.get_by_role("link", name="Promote").click()
    page.get_by_role("button", name="Generate a draft").click()
    expect(page.locator("#preview")).to_have_text(f"No, {MARKUP} lacks an alt.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#changes")).to_contain_text(POPULAR)
    page.get_by_role("button", name="Save these changes").click()
    expect(page.get_by_text("Nothing to review here.")).to_be_visible()
    assert answer_to(user, POPULAR) == f"No, {MARKUP} lacks an `alt`."

    go(page, "FAQ entries")
    expect(page.locator("#result_list")).to_contain_text(POPULAR)
    assert page.locator("#main img").count() == 0

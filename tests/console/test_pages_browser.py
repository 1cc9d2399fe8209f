"""The curation pages in a real browser: titles, widths, failed requests and double clicks."""

import os
import re

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from apps.answercache.models import FaqEntry, FaqProposal
from apps.chat.models import KnowledgeNote
from apps.console.queues import QUEUES
from apps.console.tasks import find_candidates
from apps.encyclopedia.models import Entry
from apps.encyclopedia.services import reject, report_wrong
from tests.accounts.factories import UserFactory
from tests.answercache.citing.factories import CONTRADICTING, citing_entry, passage_of, policy
from tests.answercache.factories import EXPORT, vote
from tests.answercache.faq.factories import saved_entry
from tests.console.factories import ARTICLES, FAQ, asked_by, share_session
from tests.console.test_operations_browser import SCROLLING_SIDEWAYS
from tests.encyclopedia.factories import act, canonical, find_canonical, offered
from tests.encyclopedia.test_sources import citing_article
from tests.support.browser import browser, page  # noqa: F401
from tests.vault.factories import replace_text

UNBROKEN = "https://example.com/" + "unbroken" * 12
LONG = f"Why does the link {UNBROKEN} not open when I am signed in on two devices at the same time?"
WIDE = f"{UNBROKEN}\n\n```\n{UNBROKEN}\n```\n\n" + "|column" * 14 + "|\n" + "|-" * 14 + "|"


@pytest.fixture
def tab(page, live_server, console):  # noqa: F811
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    share_session(page, console, live_server.url)
    return page


def fill_console(user):
    """Gives the pages that lie under the menu's, by their titles."""
    entry = saved_entry(LONG, WIDE, category="Accounts and billing", phrasings=(f"{UNBROKEN}?",))
    article = canonical(LONG, WIDE)
    saved_entry("What does it cost?", "")
    vote(user, entry, accepted=False, comment=UNBROKEN)
    report_wrong(user_id=user.pk, entry_id=article.pk, comment=UNBROKEN, now=timezone.now())
    draft_id = offered(user, LONG, WIDE)
    document = policy()
    cited = citing_entry(document)
    citing_article(document)
    replace_text(document, CONTRADICTING)
    FaqProposal.objects.create(passage=passage_of(document), question=f"{LONG} Why?", answer=WIDE)
    asked_by(UserFactory.create_batch(10), f"Is {UNBROKEN} a recipe for bread?")
    find_candidates()
    note = KnowledgeNote.objects.create(title=UNBROKEN[:90], kind="framework", body=WIDE)
    library = document.user.held_library
    own = ["add/", f"{entry.pk}/change/", f"{entry.pk}/history/", f"{entry.pk}/delete/"]
    articles = ["add/", f"{article.pk}/change/", f"{article.pk}/history/", f"{draft_id}/change/"]
    return {
        "Review": [f"{FAQ}review/{slug}/" for slug in QUEUES],
        "FAQ entries": [FAQ + path for path in (*own, f"{cited.pk}/change/")],
        "Test a question": [reverse("admin:faq_test", query={"question": f"{LONG} Please"})],
        "Encyclopedia": [ARTICLES + path for path in articles],
        "Libraries": [
            reverse("admin:library_documents", args=[library.pk], query={"question": "returns"}),
            reverse("admin:vault_library_change", args=[library.pk]),
        ],
        "Knowledge notes": [reverse("admin:chat_knowledgenote_change", args=[note.pk])],
    }


def test_every_page_is_named_as_in_the_menu_fits_and_logs_no_error(tab, live_server, user):
    under, faults = fill_console(user), []
    tab.on("console", lambda line: line.type == "error" and faults.append((tab.url, line.text)))

    def visit(path):
        tab.set_viewport_size({"width": 1280, "height": 800})
        assert tab.goto(live_server.url + path).ok
        expect(tab.locator(".htmx-request")).to_have_count(0)
        for width in (1280, 375):
            tab.set_viewport_size({"width": width, "height": 800})
            # An answer's own table or code may scroll, as it does in the chat.
            found = tab.evaluate(SCROLLING_SIDEWAYS)
            faults.extend((path, width, it) for it in found if " rendered" not in it)

    tab.goto(f"{live_server.url}/admin/")
    links = tab.locator("#nav-sidebar-apps a").all()
    menu = {it.locator("span").nth(1).inner_text(): it.get_attribute("href") for it in links}
    assert {"Dashboard", "Gaps", "Import and export", *under} == menu.keys()
    for title, path in menu.items():
        visit(path)
        assert tab.title() == f"{title} | depthaware"
        expect(tab.locator("#main h1").first).to_have_text(title)
        for each in under.get(title, ()):
            visit(each)

    assert not faults, "\n".join(map(str, faults))


def test_an_import_never_leaves_an_earlier_result_standing(tab, live_server, console, tmp_path):
    file, result = tmp_path / "faq.csv", tab.locator("#result")

    def choose():
        with tab.expect_file_chooser() as chooser:
            tab.get_by_label("Import a file").click()
        expect(result).to_have_text("")
        chooser.value.set_files(file)

    def preview(expected):
        tab.get_by_role("button", name="Preview changes").click()
        expect(result).to_contain_text(expected)

    tab.goto(f"{live_server.url}{FAQ}import/")
    file.write_text(f"question,answer\n{EXPORT},\n")
    choose()
    preview("Row 2")
    file.write_text(f"question,answer\n{EXPORT},Use the menu.\n")
    os.utime(file, (0, file.stat().st_mtime + 60))
    preview("Choose the file again")
    choose()
    preview("Preview: 1 created")
    tab.get_by_role("button", name="Import", exact=True).click()
    expect(result).to_contain_text("Imported: 1 created")

    tab.route("**/import/", lambda route: route.fulfill(status=502), times=1)
    preview("error 502")
    expect(result).not_to_contain_text("Imported")
    tab.route("**/import/", lambda route: route.abort(), times=1)
    preview("Choose the file again")
    choose()
    preview("Preview: 1 unchanged")
    console.logout()
    preview("Your session has ended")


def test_the_editors_send_what_was_typed_once(tab, live_server, user, other_user):
    save = tab.get_by_role("button", name="Save", exact=True)
    tab.goto(f"{live_server.url}{ARTICLES}{offered(user)}/change/")
    tab.fill("#id_note", "Looked at")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("served to nobody until")).to_be_visible()
    tab.get_by_role("link", name=EXPORT).last.click()
    tab.fill("#id_answer", "Corrected.")
    tab.get_by_role("button", name="Approve").click()
    expect(tab.get_by_text("Approved. It is served to everyone.")).to_be_visible()
    assert find_canonical(other_user).answer == "Corrected."
    tab.get_by_label("File to import").set_input_files(__file__)

    tab.goto(f"{live_server.url}{ARTICLES}add/")
    tab.fill("#id_question", "What is escrow?")
    tab.fill("#id_answer", "Money held by a third party.")
    presses = """(button) => [1, 2].map(() => {
      const press = { bubbles: true, cancelable: true, submitter: button };
      return button.form.dispatchEvent(new SubmitEvent("submit", press));
    })"""
    assert save.evaluate(presses) == [True, False]
    tab.fill("#id_answer", "Money that a third party holds.")
    save.dblclick()
    expect(tab.get_by_text("was added successfully")).to_be_visible()
    assert Entry.objects.count() == 2

    tab.goto(f"{live_server.url}{FAQ}add/")
    tab.fill("#id_question_text", "When are you open?")
    tab.fill("#id_answer_text", "Nine to five.")
    save.dblclick()
    expect(tab.get_by_text(re.compile("When are you open.*was added"))).to_be_visible()
    assert FaqEntry.objects.get().revisions.count() == 1


def test_text_that_back_restores_does_not_overwrite_a_colleagues_edit(tab, live_server, user):
    entry = canonical()

    def save_again_after_back(note):
        tab.go_back()
        tab.fill("#id_reference_lines", note)
        tab.get_by_role("button", name="Save", exact=True).click()

    tab.goto(f"{live_server.url}{ARTICLES}{entry.pk}/change/")
    tab.fill("#id_answer", "Mine.")
    tab.get_by_role("button", name="Save", exact=True).click()
    tab.wait_for_url(f"**{ARTICLES}")
    save_again_after_back("With nobody between")
    tab.wait_for_url(f"**{ARTICLES}")

    canonical(answer="Theirs.", entry_id=entry.pk)
    save_again_after_back("After a colleague")

    expect(tab.locator("#overtaken")).to_contain_text("Theirs.")
    assert find_canonical(user).answer == "Theirs."


def test_a_slow_double_click_does_not_decide_the_next_card(tab, live_server):
    for question in (EXPORT, "What is escrow?"):
        canonical(question, publish=False)
    tab.goto(f"{live_server.url}{FAQ}review/drafts/")
    approve = tab.get_by_role("button", name="Approve")
    approve.first.click()
    expect(approve).to_have_count(1)

    approve.hover()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    tab.get_by_role("button", name="Reject").click()

    expect(tab.get_by_text("Rejected.")).to_be_visible()
    assert Entry.objects.filter(is_shared=True).count() == 1


def test_the_editor_does_not_offer_a_save_that_would_lose_the_text(tab, live_server):
    tab.goto(f"{live_server.url}{FAQ}add/")
    tab.fill("#id_question_text", EXPORT)
    Session.objects.all().delete()

    tab.get_by_role("button", name="Save", exact=True).click()

    expect(tab.locator("#changes")).to_contain_text("session has ended")
    expect(tab.get_by_role("button", name="Save these changes")).to_be_disabled()


def test_a_correction_to_a_draft_that_is_gone_can_be_saved_anew(tab, live_server, user):
    save = tab.get_by_role("button", name="Save", exact=True)
    draft_id = offered(user)
    tab.goto(f"{live_server.url}{ARTICLES}{draft_id}/change/")
    tab.fill("#id_answer", "Corrected.")
    act(reject, draft_id)

    save.click()
    expect(tab.get_by_text("decided or withdrawn")).to_be_visible()
    assert not Entry.objects.filter(owner=None).exists()
    save.click()

    expect(tab.get_by_text("was added successfully")).to_be_visible()
    assert Entry.objects.get(owner=None, is_shared=False).answer == "Corrected."

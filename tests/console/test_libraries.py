import pytest
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from apps.vault import selectors
from apps.vault.models import Document, Library
from tests.accounts.factories import UserFactory
from tests.console.conftest import signed_in
from tests.support.browser import browser, page  # noqa: F401
from tests.vault.factories import document_in, indexed_document, library_of

LIBRARIES = "/admin/vault/library/"
RETURNS = "You can return a kettle within {} days of delivery for a full refund."
QUESTION = "How many days do I have to return a kettle?"


def documents_url(library):
    return f"{LIBRARIES}{library.pk}/documents/"


def upload(console, library, **files):
    sent = [SimpleUploadedFile(f"{name}.md", text.encode()) for name, text in files.items()]
    return console.post(f"{documents_url(library)}upload/", {"file": sent}, follow=True).text


def test_a_curator_makes_a_library_for_a_group(console):
    sales = Group.objects.create(name="Sales")
    shown = console.post(f"{LIBRARIES}add/", {"name": "Prices", "groups": [sales.pk]}, follow=True)
    assert "The group Sales" in shown.text
    assert "no documents yet" in shown.text
    again = console.post(f"{LIBRARIES}add/", {"name": "prices"})
    assert "has this name already" in again.text
    assert Library.objects.count() == 1


def test_an_edited_file_replaces_its_namesake_and_the_page_says_which(console, worker):
    library = library_of()
    assert "Added hours.md." in upload(console, library, returns=RETURNS.format(30), hours="Nine.")
    worker.drain()
    said = upload(console, library, returns=RETURNS.format(14), hours="Nine.")
    assert "Replaced “returns” with returns.md." in said
    assert "hours.md is what the library holds already." in said
    worker.drain()
    assert selectors.get_text(document_in(library, "returns")) == RETURNS.format(14)
    assert Document.objects.count() == 2


def test_one_refused_file_is_named_and_the_others_are_kept(console, settings):
    settings.MAX_FILE_MB = 1
    said = upload(console, library_of(), big="x" * 1_100_000, small="Nine.")
    assert "big.md: The file is over the size limit of 1 MB." in said
    assert [document.file_name for document in Document.objects.all()] == ["small.md"]


def test_a_question_is_tried_on_this_library_alone(console):
    library = library_of(everyone=False, Returns=RETURNS.format(30))
    library_of("Other", Returns=RETURNS.format(14))
    shown = console.get(documents_url(library), {"question": QUESTION}).text
    assert f"{RETURNS.format(30)} [1]" in shown
    assert "14 days" not in shown
    unrelated = console.get(documents_url(library), {"question": "Why is the sky blue?"}).text
    assert "gets nothing from this library" in unrelated


def test_proposing_faq_entries_is_offered_only_with_a_model(console, request):
    url = documents_url(library_of(Returns=RETURNS.format(30)))
    assert "Propose FAQ entries" not in console.get(url).text
    request.getfixturevalue("model")
    assert "Propose FAQ entries" in console.get(url).text


def test_its_actions_reach_no_users_document(console, user):
    own = indexed_document(user, "Mine", "Mine.")
    said = console.post(f"{documents_url(library_of())}{own.pk}/delete/", follow=True).text
    assert "There is no such document." in said
    assert Document.objects.count() == 1


def test_staff_who_may_only_view_change_nothing(user):
    viewer, library = UserFactory(is_staff=True), library_of(Returns=RETURNS)
    viewer.user_permissions.add(Permission.objects.get(codename="view_library"))
    client, url = signed_in(viewer), documents_url(library)
    assert "Upload" not in client.get(url).text
    document = document_in(library, "Returns").pk
    for action in ("upload", *(f"{document}/{verb}" for verb in ("replace", "retry", "delete"))):
        assert client.post(f"{url}{action}/").status_code == 403


def test_deleting_a_library_counts_its_documents_and_its_holder_is_no_user(root):
    library = library_of(Returns=RETURNS, Hours="Nine.")
    assert library.holder.username not in root.get("/admin/accounts/user/").text
    url = f"{LIBRARIES}{library.pk}/delete/"
    assert "Documents: 2" in root.get(url).text
    root.post(url, {"post": "yes"})
    assert not Document.objects.exists()


@pytest.mark.parametrize("width", [1280, 390])
def test_upload_status_replacement_and_deletion_in_a_browser(
    live_server,
    page,  # noqa: F811
    console,
    worker,
    width,
):
    def file(days):
        text = f"# <b>Returns</b>\n\n{RETURNS.format(days)}"
        return {"name": f"{days}.md", "mimeType": "text/markdown", "buffer": text.encode()}

    session = {"name": "sessionid", "value": console.cookies["sessionid"].value}
    page.context.add_cookies([{**session, "url": live_server.url}])
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(live_server.url + documents_url(library_of()))
    page.get_by_label("Add documents").set_input_files(file(30))
    page.get_by_role("button", name="Upload").click()
    documents = page.locator("#documents")
    expect(documents).to_contain_text("1 being indexed")
    worker.drain()
    expect(documents).to_contain_text("Ready")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Replace").click()
    chooser.value.set_files(file(14))
    expect(documents).to_contain_text("Pending")
    worker.drain()
    page.get_by_label("Question").fill(QUESTION)
    page.get_by_role("button", name="Try").click()
    expect(page.locator("#given")).to_contain_text("14 days")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.get_by_role("button", name="Delete").click()
    expect(documents).to_contain_text("no documents yet")

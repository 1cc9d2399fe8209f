"""The dashboard and an administrator's pages, in a real browser."""

import pytest
from django_celery_beat.models import PeriodicTask
from playwright.sync_api import expect

from apps.accounts.keys import create_key
from apps.accounts.models import ApiKey
from apps.accounts.services import ensure_external_user
from apps.runtime import schedules
from apps.vault.models import Document, Status
from tests.console.factories import LookupFactory
from tests.support.browser import browser, page  # noqa: F401
from tests.vault.factories import pending_document

BEAT = "django_celery_beat/periodictask/"
LISTS = {
    "Dashboard": "",
    "Users": "accounts/user/",
    "Groups": "auth/group/",
    "API keys": "accounts/apikey/",
    "Indexing problems": "vault/document/",
    "Schedules": BEAT,
}
# The theme scrolls a wide table inside a box, which hides its last columns just the same.
SCROLLING_SIDEWAYS = """() => [...document.querySelectorAll("*")]
    .filter((it) => it === document.documentElement
        || ["auto", "scroll"].includes(getComputedStyle(it).overflowX))
    .filter((it) => it.clientWidth && it.scrollWidth > it.clientWidth + 1)
    .map((it) => `${it.tagName} ${it.className}: ${it.scrollWidth} in ${it.clientWidth}`)"""


@pytest.fixture
def tab(page, live_server, root):  # noqa: F811
    session = [
        {"name": name, "value": it.value, "url": live_server.url}
        for name, it in root.cookies.items()
    ]
    page.context.add_cookies(session)
    errors = []
    page.on("console", lambda line: line.type == "error" and errors.append((page.url, line.text)))
    yield page
    assert not errors


@pytest.fixture
def forms(user, curator, settings):
    """Fills each list with wide rows, and gives the pages behind them."""
    outsider = ensure_external_user(service=user, external_id="c0ffee" * 12)
    create_key(user=outsider, name="The laptop that is kept in the second-floor meeting room")
    pending_document(outsider, "Quarterly_report_" * 6, "Text.")
    Document.objects.update(status=Status.FAILED, error="The file could not be read. " * 6)
    LookupFactory(user=user, mode="contemplate", input_tokens=12_345, searched_vault=True)
    LookupFactory(user=user, ending="failed")
    schedules.install(settings.CELERY_BEAT_SCHEDULE)
    return [
        ("Users", "add/"),
        *(("Users", f"{outsider.pk}/{part}/") for part in ("change", "delete", "password")),
        ("Groups", f"{curator.groups.get().pk}/change/"),
        ("API keys", "add/"),
        ("API keys", f"{ApiKey.objects.get().pk}/change/"),
        ("Schedules", "add/"),
        ("Schedules", f"{PeriodicTask.objects.exclude(crontab=None).first().pk}/change/"),
    ]


def test_pages_bear_the_menus_titles_and_fit_the_screen(tab, live_server, forms):
    too_wide = {}
    for title, rest in [*((title, "") for title in LISTS), *forms]:
        tab.set_viewport_size({"width": 1280, "height": 800})
        tab.goto(f"{live_server.url}/admin/{LISTS[title]}{rest}")

        expect(tab.locator("h1 a").first).to_have_text(title)
        assert rest or tab.title() == f"{title} | depthaware"
        for width in (1280, 375):
            tab.set_viewport_size({"width": width, "height": 800})
            if found := tab.evaluate(SCROLLING_SIDEWAYS):
                too_wide[title, rest, width] = found
    assert not too_wide


def test_a_key_is_issued_reloaded_and_revoked(tab, live_server, user):
    tab.goto(f"{live_server.url}/admin/accounts/apikey/add/?user={user.pk}")
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.locator(".secret")).to_contain_text("da_")

    tab.reload()

    expect(tab.get_by_text("This key was issued already")).to_be_visible()
    tab.get_by_role("button", name="Revoke").click()
    expect(tab.get_by_text("Revoked 1 key")).to_be_visible()
    assert ApiKey.objects.get().revoked_at

"""Headless Chromium for browser tests. Import `browser` and `page` into the test module."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright

from tests.support.optional import lacking

BROWSER_NAMES = (
    "chromium-headless-shell",  # It opens a page several times faster than the whole browser.
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
)
LOOPBACK = {"localhost", "127.0.0.1"}
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
# A route could refuse other hosts too, but would turn the browser's cache off.
ONLY_LOOPBACK = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {', EXCLUDE '.join(LOOPBACK)}"


def find_browser():
    for name in (os.environ.get("CHROMIUM", ""), *BROWSER_NAMES):
        if path := shutil.which(name):
            return path
    return lacking("Browser tests need Chromium: put it on PATH, or set CHROMIUM to its path.")


@pytest.fixture(scope="module")
def browser():
    """Lasts one module: Playwright leaves an event loop running in this thread while it lives."""
    path = find_browser()
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        flags = [*QUIET_FLAGS, ONLY_LOOPBACK]
        chromium = playwright.chromium.launch(executable_path=path, args=flags)
        yield chromium
        chromium.close()
        connections.close_all()


@pytest.fixture
def page(browser, db):
    """Fails the test on a script error, an alert, a missing asset or a request to another host."""
    page = browser.new_page(viewport={"width": 1360, "height": 900})
    problems = []

    def note_other_host(request):
        if urlsplit(request.url).hostname not in {None, *LOOPBACK}:
            problems.append(f"not served locally: {request.url}")

    def note_missing_asset(response):
        if response.status >= 400 and "/static/" in response.url:
            problems.append(f"{response.status}: {response.url}")

    def answer(dialog):
        if dialog.type == "alert":
            problems.append(f"alert: {dialog.message}")
        dialog.accept()

    page.on("request", note_other_host)
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("response", note_missing_asset)
    page.on("dialog", answer)
    yield page
    for context in browser.contexts:
        context.close()
    assert not problems, problems

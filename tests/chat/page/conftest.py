import re

import pytest

from tests.chat.page.browsing import PASSWORD, sign_in
from tests.support.browser import browser, page  # noqa: F401

REFUSAL = re.compile(r"/api/v1/|/logout$")


@pytest.fixture
def chat(page, live_server, user, settings):  # noqa: F811
    """Fails the test on any error in the console, but for the browser's note of a refusal."""
    settings.HEARTBEAT_SECONDS = 0.2
    user.set_password(PASSWORD)
    user.save()
    logged = []
    page.on("console", lambda it: logged.append(it) if it.type == "error" else None)
    page.goto(live_server.url)
    sign_in(page)
    yield page
    page.goto("about:blank")
    assert [it.text for it in logged if not REFUSAL.search(it.location["url"])] == []

import re
import shlex
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError

from playwright.sync_api import expect

from tests.support.browser import browser, page  # noqa: F401
from tests.support.live import eventually, free_port, live_install
from tests.widget.browsing import open_chat, send
from tests.widget.support import KETTLE, RETURNS

GUIDE = (Path(__file__).parents[2] / "docs" / "widget.md").read_text()


def is_served(url):
    with suppress(URLError), urllib.request.urlopen(url):
        return True


def test_the_five_commands_give_a_working_widget(page):  # noqa: F811
    """Only the ports differ, and `make run` is the `up` that it ends in."""
    port = str(free_port())
    (block,) = re.findall(r"^```sh\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
    run, ingest, seed, site, serve = map(shlex.split, block.replace("8080", port).splitlines())
    assert (run, serve[0]) == (["make", "run"], "python3")
    assert {ingest[0], seed[0], site[0]} == {".venv/bin/depthaware"}

    with live_install() as live:
        returns = live.folder / "help" / "returns.md"
        returns.parent.mkdir()
        returns.write_text(f"# Returns\n\n{RETURNS}")
        (live.folder / "faq.csv").write_text("question,answer\nWhen are you open?,Nine to five.\n")
        for command in (ingest, seed, [*site, "--url", live.url]):
            live.run(*command[1:])
        pages = subprocess.Popen([sys.executable, *serve[1:]], cwd=live.folder)
        try:
            eventually(lambda: is_served(f"http://127.0.0.1:{port}"))
            open_chat(page, f"http://127.0.0.1:{port}")
            expect(send(page, "When are you open?")).to_contain_text("Nine to five.")
            send(page, KETTLE).locator(".source").click()
            expect(page.locator("#passage-text strong")).to_have_text("Returns")
            page.get_by_role("button", name="Back").click()

            returns.write_text(returns.read_text().replace("30", "14"))
            live.run(*ingest[1:])
            expect(send(page, KETTLE)).to_contain_text("14 days")
        finally:
            pages.terminate()
            pages.wait()

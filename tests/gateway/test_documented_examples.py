import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from apps.accounts.keys import create_key
from tests.answercache.faq.factories import saved_entry
from tests.support.browser import browser, page  # noqa: F401

DOCS = Path(__file__).parents[2] / "docs"
ANSWER = "An assistant that answers at the lowest depth that is right."


def example(language, name="api.md"):
    manual = (DOCS / name).read_text()
    (code,) = re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    return code


@pytest.fixture
def names(live_server, user):
    saved_entry("What is OSQR?", ANSWER)
    return {"URL": live_server.url, "KEY": create_key(user=user)}


@pytest.mark.parametrize(
    ("code", "program"),
    [(example("sh"), "sh"), (example("python", "gateway.md"), sys.executable)],
    ids=["sh", "python"],
)
def test_an_example_prints_the_answer(names, code, program):
    command = [program, "-c", code]

    assert ANSWER in subprocess.check_output(command, env=os.environ | names, text=True)


def test_the_browser_example_works_from_an_allowed_origin_only(names, page, settings):  # noqa: F811
    other_origin = names["URL"].replace("localhost", "127.0.0.1")
    script = f"""async ({{ URL, KEY }}) => {{
        const printed = [], console = {{ log: (text) => printed.push(text) }};
        try {{ {example("js")} }} catch (error) {{ return error.name; }}
        return printed.join("");
    }}"""
    page.goto(f"{other_origin}/admin/login/")
    assert page.evaluate(script, names) == "TypeError"

    settings.CORS_ALLOWED_ORIGINS = [other_origin]
    assert page.evaluate(script, names) == ANSWER

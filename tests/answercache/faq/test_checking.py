import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.answercache.faq import services
from apps.answercache.models import FaqEntry
from tests.answercache.faq.factories import stamp
from tests.answercache.faq.test_files import delimited, workbook
from tests.answercache.faq.test_keys import HOURS, REFUNDS

ELSEWHERE = "What is the capital of Peru?"
TABLE = [["Question", "Expected"], [HOURS["question"], HOURS["question"]], [ELSEWHERE, ""]]


@pytest.fixture
def output():
    return io.StringIO()


@pytest.fixture
def check(seed, tmp_path, output):
    seed([REFUNDS, HOURS])

    def run(content):
        (path := tmp_path / "tests").write_bytes(content)
        call_command("check_faq", path, stdout=output, stderr=output)
        return output.getvalue()

    return run


def lines(*items):
    return "\n".join(map(json.dumps, items)).encode()


@pytest.mark.parametrize(
    "content",
    [
        delimited(TABLE),
        workbook([["Questions"], *TABLE]),
        lines(HOURS, {"question": ELSEWHERE, "answer": None}),
        json.dumps([REFUNDS, {"question": "when are you open", "key": "hours"}]).encode(),
    ],
    ids=["csv", "xlsx", "jsonl", "json"],
)
def test_a_passing_file_writes_nothing(check, content):
    with CaptureQueriesContext(connection) as queries:
        assert check(content) == "2 of 2 passed.\n"
    assert not [it for it in queries if it["sql"].split()[0] in ("INSERT", "UPDATE", "DELETE")]


def test_each_failure_has_a_line(check, output):
    content = lines(
        {"question": HOURS["question"], "key": "refunds"},
        {"question": HOURS["question"], "entry": None},
        {"question": ELSEWHERE, "answer": HOURS["answer"]},
        REFUNDS,
    )

    with pytest.raises(CommandError, match="3 failed: 1 served the wrong entry, 1 served when"):
        check(content)

    wrong, unwanted, missed, summary = output.getvalue().splitlines()
    assert "expected “How do refunds work?”, got “When are you open?”" in wrong
    assert unwanted.startswith("Line 2: “When are you open?”: expected nothing, got “When")
    assert "got nothing" in missed
    assert summary == "1 of 4 passed."


def test_a_retired_entry_is_a_regression(check, output):
    services.retire_entries(entry_ids=[FaqEntry.objects.get(key="hours").pk], stamp=stamp())
    with pytest.raises(CommandError, match="1 not served"):
        check(lines(HOURS))
    assert "which is retired" in output.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"question,key\n", "no entries"),
        (b"question\nWhy?", "“question” and “key” or “entry” or “answer” headings"),
        (b"question,key\nWhy?,gone", "Nothing was checked.\nRow 2: No entry has the key “gone”"),
        (b"question,key\n,hours", "Row 2: The question is empty"),
        (lines(HOURS, {"question": "Why?"}), "Line 2: It has no “key”"),
        (lines(HOURS) + b"\n\n{torn", "Line 3: This is not valid JSON"),
        (lines({**HOURS, "key": "refunds"}), "name different entries"),
    ],
)
def test_a_bad_file_says_why(check, content, message):
    with pytest.raises(CommandError, match=message):
        check(content)

import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.chat.support import DEPOSIT, GENERAL


def run(*arguments):
    out = io.StringIO()
    call_command("ask", *arguments, "--user", "alice", stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize(("typed", "reads"), [("y\n", True), ("no\n", False), ("", False)])
def test_consent_is_asked_for_at_the_prompt(lease, monkeypatch, typed, reads):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    printed = run(DEPOSIT)

    assert "[y/n]" in printed
    assert ("800" in printed) is ("[1] Mill Lane lease" in printed) is reads


def test_json_is_the_apis_answer(lease):
    assert json.loads(run(DEPOSIT, "--json"))["offer"]["documents"][0]["id"] == str(lease.id)


def test_an_answer_cannot_steer_the_terminal(user, model):
    model.say("Blue\x1b[2J.")

    assert "\x1b" not in run(GENERAL)


def test_an_empty_question_is_a_plain_error(user):
    with pytest.raises(CommandError, match="empty"):
        run("  ")

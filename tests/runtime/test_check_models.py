from collections import Counter
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from apps.runtime.model_checks.judging import pairs
from tests.support.model_server import Say, call_tool

pytestmark = pytest.mark.usefixtures("db")


def capable(asked):
    fields = set((asked.json_schema or {}).get("properties", ()))
    if fields == {"verdict"}:
        pair = next(p for p in pairs() if f"<new_question>{p['asked']}<" in asked.last)
        return {"verdict": pair["verdict"]}
    if fields == {"question"}:
        return {"question": "How tall is the Eiffel Tower?"}
    if fields:
        return {"city": "Lisbon", "nights": 3}
    if asked.tool_results:
        return asked.last.rpartition("\n")[2].replace("</passage>", " [1]")
    return call_tool("search_knowledge", query="deposit") if asked.tools else "It is the moon."


def checked():
    """The report, and the error that the command ended with."""
    out = StringIO()
    try:
        call_command("check_models", stdout=out)
    except CommandError as error:
        return " ".join(out.getvalue().split()), str(error)
    return " ".join(out.getvalue().split()), None


@pytest.mark.parametrize("vendor", ["anthropic", "openai", "compatible"])
def test_capable_models_pass(model, settings, vendor):
    settings.MODEL, settings.FAST_MODEL = f"{vendor}:main", f"{vendor}:fast"
    settings.COUNCIL = [f"{vendor}:seat", f"{vendor}:main"]
    model.handler = capable

    report, error = checked()

    assert error is None
    assert f"{vendor}:main (main, council, research) streaming ok" in report
    assert f"{vendor}:seat (council) streaming ok" in report
    assert all(f"{name} ok" in report for name in ("schema", "rewrite", "tool loop"))
    assert "judge ok Right on 20 of 20 pairs" in report
    assert ("context ok" in report) == (vendor == "compatible")


def test_the_cost_is_at_each_models_price(model, settings):
    settings.MODEL = "anthropic:main"
    model.handler = lambda asked: replace(Say.of(capable(asked)), usage=(1000, 100))

    report, _ = checked()

    calls = Counter(asked.model for asked in model.requests)
    cost = (calls["main"] * 4500 + calls["fast"] * 1500) / 1e6
    assert f"Cost: ${cost:.4f} at the prices in the settings, for {calls.total()} calls" in report


def test_a_model_that_only_chats_fails_what_needs_more(model):
    report, error = checked()

    assert error == "5 of 8 checks failed."
    assert "No verdict: 20" in report
    assert "poor judge" in report
    assert "tool loop FAILED It did not search." in report


def test_one_wrong_answer_approved_makes_a_poor_judge(model):
    model.handler = lambda asked: (
        {"verdict": "applies"} if "Austria" in asked.last else capable(asked)
    )

    report, error = checked()

    assert error == "1 of 8 checks failed."
    assert "It would serve a wrong answer to: What is the capital of Austria?" in report


def test_a_slow_judge_is_a_warning(model, settings):
    settings.JUDGE_SECONDS = 1e-6
    model.handler = capable

    report, error = checked()

    assert error is None
    assert "judge warning Right on 20 of 20" in report


@pytest.mark.parametrize(
    ("usage", "finding"), [((2040, 1), "context FAILED It read 2,040"), (False, "context warning")]
)
def test_a_server_that_reads_less_than_the_setting_says(model, usage, finding):
    model.handler = lambda a: Say("OK", usage=usage) if a.last == "Say OK." else capable(a)

    assert finding in checked()[0]


def test_a_refused_key_is_named_and_ends_the_calls(model):
    model.default = Say(status=401)

    report, error = checked()

    assert (error, len(model.requests)) == ("2 of 2 checks failed.", 2)
    assert "DEPTHAWARE_COMPATIBLE_KEY" in report


def test_with_no_model_it_says_how_to_set_one():
    assert "ANTHROPIC_API_KEY" in checked()[1]

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.chat.models import LookupLog
from apps.console.dashboard import tallies
from apps.console.dashboard.charts import stacked_bars
from apps.console.dashboard.report import PERIODS, build_report
from apps.console.templatetags.console import count, seconds, share
from tests.answercache.factories import later
from tests.chat.support import ask
from tests.console.factories import LookupFactory, text_of
from tests.support.model_server import Say
from tests.vault.factories import pending_document


@pytest.fixture
def traffic(user, other_user):
    earlier = {"created_at": later(hours=-2), "question": "Why?"}
    spent = {"input_tokens": 900, "output_tokens": 100}
    LookupFactory(user=user, question="Why?", created_at=later(days=-10), **spent)
    LookupFactory(user=user, seconds=2, offered=True, **earlier, **spent)
    LookupFactory(user=user, tier="exact", seconds=0.005, tokens_saved=500, **earlier)
    LookupFactory(user=other_user, answer_id=None, seconds=0.01, **earlier)
    LookupFactory(
        user=user,
        question="Why?",
        mode="council",
        searched_vault=True,
        accepted_offer=True,
        fast_input_tokens=900,
        **spent,
    )


def report(period="7d"):
    return build_report(PERIODS[period], timezone.now())


def test_the_figures_of_a_period(traffic, user):
    pending_document(user, "Lease", "The deposit is 800.")

    figures = report()

    assert [goal.value for goal in figures["goals"]] == pytest.approx(
        [1 / 2, None, 2.005 / 2, 2000 / 2, 1 / 2]
    )
    assert [goal.is_met for goal in figures["goals"]] == [False, None, True, True, False]
    assert [mode.hit_rate for mode in figures["modes"]] == [1 / 3, None, None, None]
    assert figures["overall"].offer_acceptance == 1
    assert figures["overall"].median_seconds == pytest.approx(1, rel=0.1)
    assert figures["money"] == pytest.approx({"spent": 0.0066, "saved": 0.0066 / 4})
    assert figures["backlog"]["waiting"] == 1
    assert report("30d")["overall"].sums.questions == 4


@pytest.mark.parametrize(("mode", "price"), [("thoughtful", 3), ("quick", 1)])
def test_cached_tokens_are_priced_as_such(api, model, mode, price):
    details = {"cached_tokens": 7000, "cache_write_tokens": 2000}
    usage = {"prompt_tokens": 10_000, "completion_tokens": 100, "prompt_tokens_details": details}
    model.say(Say("The moon.", usage=usage))

    ask(api, "What causes the tides?", mode=mode)
    tallies.fold_log(now=later(minutes=2))

    weighted = 1000 + 7000 * 0.1 + 2000 * 1.25 + 100 * 5
    assert report()["money"]["spent"] == pytest.approx(weighted * price / 1e6)


@pytest.mark.parametrize("period", ["24h", "30d"])
def test_folding_changes_no_figure_and_outlives_the_log(traffic, period):
    def figures():
        found = report(period)
        return found["overall"].sums.lookups, found["overall"].sums.repeats, found["money"]

    before = figures()
    for now in (timezone.now(), timezone.now(), later(minutes=2)):
        tallies.fold_log(now=now)
        assert figures() == before

    LookupLog.objects.all().delete()
    assert figures() == before


@pytest.mark.parametrize("period", ["24h", "1y", "nonsense"])
def test_the_page_draws_any_period(console, traffic, period):
    assert '<rect data-series="exact"' in text_of(console.get("/admin/", {"period": period}))


def test_an_empty_install_shows_no_data_rather_than_zeros(console):
    assert text_of(console.get("/admin/")).count("No data") == 5


@given(st.lists(st.tuples(st.integers(0, 10**9), st.integers(0, 99)), min_size=1, max_size=40))
def test_bars_stay_inside_the_chart(stacks):
    low, high = zip(*stacks, strict=True)

    chart = stacked_bars(["day"] * len(stacks), {"low": low, "high": high})

    assert chart.gridlines[-1].value >= max(map(sum, stacks))
    assert all(-0.01 <= part.y <= 100 for column in chart.columns for part in column.segments)
    assert chart.columns[-1].x + chart.bar_width <= 100


def test_numbers_are_written_briefly():
    assert [count(n) for n in (None, 9999, 12_345, 999_900)] == ["–", "9,999", "12.3k", "1M"]
    assert [share(n) for n in (0, 0.004, 0.6, 0.996)] == ["0%", "0.4%", "60%", "99.6%"]
    assert [seconds(n) for n in (0.0052, 1.5)] == ["5 ms", "1.5 s"]

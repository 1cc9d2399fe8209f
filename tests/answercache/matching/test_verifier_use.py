"""When the verifier reads, and what happens without it."""

import pytest

from apps.answercache.matching.pairs import Verdict, compare
from apps.providers.query import Query
from apps.providers.verifier.model import Verifier
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, cached, find, published

PRICE, PRICE_REWORDED = (
    "How much does the premium plan cost?",
    "What's the price of the premium plan?",
)


@pytest.fixture
def readings(monkeypatch):
    seen, both_ways = set(), Verifier.both_ways

    def watched(self, one, other):
        # It may go on to read the words that a pair does not share, which are no question.
        if one.endswith("?"):
            seen.add((one, other))
        return both_ways(self, one, other)

    monkeypatch.setattr(Verifier, "both_ways", watched)
    return seen


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        (PRICE, PRICE_REWORDED),
        ("Why was my card declined?", "What is the reason my card was rejected?"),
        ("When will my subscription renew?", "What is my subscription's renewal date?"),
    ],
)
def test_a_question_in_other_words_is_served(user, other_user, known, asked):
    entry = cached(user, known)

    assert find(user, asked).entry_id == entry.pk
    assert find(other_user, asked) is None


@pytest.mark.parametrize(
    "asked", [EXPORT, EXPORT_REWORDED, "Why can't I export my notes?", "Who painted Guernica?"]
)
def test_it_reads_nothing_that_a_cheap_step_settles(user, readings, asked):
    cached(user, EXPORT)

    find(user, asked)

    assert not readings


def test_it_reads_two_candidates_at_most_across_the_tiers(user, readings):
    for plan in ("basic", "family", "student"):
        cached(user, f"How much does the {plan} plan cost?")
        published(f"How much is the {plan} plan?")

    assert find(user, PRICE_REWORDED) is None
    assert 1 <= len(readings) <= 2


def test_it_is_not_trusted_outside_english(readings):
    pair = "Wie viel kostet der teure Tarif?", "Was ist der Preis für den teuren Tarif?"

    assert compare(*map(Query, pair)).verdict is not Verdict.SAME
    assert not readings


@pytest.mark.parametrize("name", ["", "/no/such/model"], ids=["off", "missing"])
def test_without_it_only_plain_rewordings_are_served(user, settings, name):
    settings.VERIFIER = name
    cached(user, PRICE)
    cached(user, EXPORT)

    assert find(user, PRICE_REWORDED) is None
    assert find(user, EXPORT_REWORDED)
    assert compare(Query(PRICE), Query(PRICE_REWORDED)).verdict is Verdict.UNSURE

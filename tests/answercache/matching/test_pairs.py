import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.matching import guards
from apps.answercache.matching.alignment import align
from apps.answercache.matching.pairs import Verdict, compare
from apps.providers import registry
from apps.providers.query import Query
from tests.answercache.matching.cases import CONTRASTS, LEASE, LOOKALIKES, REWORDINGS

NOUNS = ["interns", "directors", "nurses", "pilots", "teachers", "drivers", "volunteers"]
two_nouns = st.lists(st.sampled_from(NOUNS), min_size=2, max_size=2, unique=True)


def verdict(cached, asked, **options):
    return compare(Query(cached), Query(asked), **options).verdict


@pytest.mark.parametrize(
    ("one", "other"),
    LOOKALIKES + [(frame.format(one), frame.format(other)) for frame, one, other in CONTRASTS],
)
def test_a_lookalike_is_not_served_either_way(one, other):
    assert Verdict.SAME not in {verdict(one, other), verdict(other, one)}


@pytest.mark.parametrize(("one", "other"), REWORDINGS)
def test_a_rewording_is_served_either_way(one, other):
    assert {verdict(one, other), verdict(other, one)} == {Verdict.SAME}


@pytest.mark.parametrize(
    ("pair", "reason"),
    [(0, "negated"), (1, "source"), (3, "“250” and “2,500”"), (4, "opposites")],
)
def test_a_contradiction_is_named_and_spares_the_judge(pair, reason):
    match = compare(*map(Query, LOOKALIKES[pair]))

    assert match.verdict is Verdict.DIFFERENT
    assert reason in match.reason


def test_a_free_paraphrase_is_served_and_a_looser_one_goes_to_the_judge():
    cached = "How do I recover a forgotten password?"
    free = "I forgot my password, what are my options for getting back in?"

    assert verdict(cached, free) is Verdict.SAME
    assert verdict(cached, "I lost my password, what now?") is Verdict.UNSURE


def test_an_ending_that_the_embedder_never_saw_still_counts():
    cached, asked = f"{LEASE} Can I keep a cat?", f"{LEASE} When is the deposit returned?"

    assert verdict(cached, asked) is Verdict.DIFFERENT


def test_a_rewording_of_a_long_text_is_left_to_the_judge():
    cached, asked = f"{LEASE} How can I leave early?", f"{LEASE} How do I leave early?"

    assert verdict(cached, asked) is Verdict.UNSURE


def test_full_strictness_serves_nothing_and_keeps_it_for_the_judge():
    assert verdict(*REWORDINGS[0], strictness=1) is Verdict.UNSURE


def test_one_constant_vector_is_not_believed():
    constant = np.full(384, 384**-0.5, dtype=np.float32)
    cached, asked = (Query(text).adopt(constant, registry.embedder().id) for text in REWORDINGS[0])

    match = compare(cached, asked)

    assert match.verdict is Verdict.DIFFERENT
    assert "same vector" in match.reason


def test_an_embedder_that_cannot_be_calibrated_still_tells_a_lookalike(model, settings):
    model.embed = {text: Query(text).vector for text in REWORDINGS[0] + LOOKALIKES[0]}.get
    settings.QUERY_EMBEDDING_SECONDS = 30
    settings.EMBEDDER = "compatible:other"

    assert verdict(*REWORDINGS[0]) is Verdict.SAME
    assert verdict(*LOOKALIKES[0]) is Verdict.DIFFERENT


@given(two_nouns)
def test_one_substituted_word_is_never_served(nouns):
    frame = "Under the handbook, how many days of paid leave do {} get in their first year?"

    assert verdict(*map(frame.format, nouns)) is not Verdict.SAME


@given(two_nouns, st.sampled_from(["report to", "earn more than", "supervise", "work for"]))
def test_two_words_that_change_places_are_always_objected_to(nouns, verb):
    one, other = (f"Do {first} {verb} {second}?" for first, second in (nouns, nouns[::-1]))

    assert guards.find_objection(align(one, other))


@given(st.lists(st.integers(-(10**7), 10**7), min_size=2, max_size=2, unique=True))
def test_two_amounts_always_differ(amounts):
    one, other = (f"What is the tax on {amount:,} in profit?" for amount in amounts)

    assert verdict(one, other) is Verdict.DIFFERENT


@given(st.text(max_size=30), st.text(max_size=5))
def test_any_text_gets_a_verdict_and_a_score(text, addition):
    match = compare(Query(text), Query(text + addition))

    assert match.reason
    assert 0 <= match.score <= 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Who does Anna report to?", "Who reports to Anna?"),
        ("What does the billing service depend on?", "What depends on the billing service?"),
        ("Who does Sam work for?", "Who works for Sam?"),
    ],
)
def test_asking_for_the_other_end_of_a_relation_is_not_served(one, other):
    assert Verdict.SAME not in {verdict(one, other), verdict(other, one)}

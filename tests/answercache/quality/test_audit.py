import random
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.models import Audit
from apps.answercache.quality import audit, error_rate, hits
from tests.accounts.factories import UserFactory
from tests.answercache.factories import (
    EXPORT,
    EXPORT_LOOSELY,
    EXPORT_REWORDED,
    cached,
    find,
    key_for,
    later,
    published,
    vote,
)


def serve(user, question, times=1):
    hit = find(user, question)
    for _ in range(times):
        hits.record_hit(hit=hit, key=key_for(user, question), now=timezone.now())


def measured():
    return audit.wrong_hit_rate(later(days=-1))


@pytest.fixture
def audit_everything(settings, model):
    settings.AUDIT_SHARE = 1


def test_similar_hits_are_judged_again_and_keep_no_text(user, model, worker, audit_everything):
    cached(user, EXPORT)
    serve(user, EXPORT)
    serve(user, EXPORT_REWORDED, times=5)
    model.say({"verdict": "different"}, "Prose, which counts neither way.")
    model.default = {"verdict": "applies"}

    worker.drain()

    rate = measured()
    assert (rate.served, rate.audited, rate.rate) == (5, 4, 0.25)
    assert rate.low < 0.25 < rate.high
    assert set(Audit.objects.values_list("question", flat=True)) == {""}
    assert audit.wrong_hit_rate(later(days=-2), until=later(days=-1)).rate is None


def test_an_alias_is_audited_and_goes_if_it_was_wrong(user, model, worker, audit_everything):
    cached(user, EXPORT)
    model.say({"verdict": "applies"})
    model.default = {"verdict": "different"}
    find(user, EXPORT_LOOSELY)

    serve(user, EXPORT_LOOSELY)
    worker.drain()

    assert measured().audited_wrong == 1
    assert find(user, EXPORT_LOOSELY) is None


def test_both_matchers_tighten_over_budget_and_relax_later(
    user, other_user, model, worker, audit_everything
):
    cached(user, EXPORT)
    published("How can I close my account?")
    worker.drain()
    model.default = {"verdict": "different"}

    for expected in (0.25, 0.5, 0.75, 1):
        for _ in range(5):
            serve(user, EXPORT_REWORDED)
        worker.drain()
        assert audit.strictness() == expected
    assert [find(user, EXPORT_REWORDED), find(user, "How do I close my account?")] == [None, None]

    audit.adjust_strictness(now=later(days=6))
    assert audit.strictness() == 1
    for week in range(1, 6):
        audit.adjust_strictness(now=later(weeks=week))
    assert audit.strictness() == 0
    assert find(user, EXPORT_REWORDED)
    assert find(other_user, "How do I close my account?")


def test_one_user_cannot_tighten_the_matcher_but_several_can(user, worker):
    entry = published(EXPORT)
    serve(user, EXPORT_REWORDED, times=20)

    for _ in range(10):
        vote(user, entry, accepted=False, was_similar=True)
    worker.drain()
    assert (measured().reported, audit.strictness()) == (audit.REPORTS_PER_USER, 0)

    for complainer in UserFactory.create_batch(2):
        answer_id = uuid4()
        for _ in range(2):
            vote(complainer, entry, accepted=False, was_similar=True, answer_id=answer_id)
    worker.drain()
    assert (measured().rate, audit.strictness()) == (0.25, 0.25)


def test_reports_are_a_floor_and_are_not_pooled_with_the_sample():
    sample = {"served": 10_000, "audited": 500, "audited_wrong": 5}

    assert error_rate.estimate(**sample, reported=50).rate == 0.01
    assert error_rate.estimate(**sample, reported=900).rate == 0.09
    assert error_rate.estimate(served=50, audited=0, audited_wrong=0, reported=1).high == 1


def test_the_interval_covers_the_true_rate_about_as_often_as_it_claims():
    draw = random.Random(7)
    wrongs = [sum(draw.random() < 0.02 for _ in range(300)) for _ in range(1000)]
    intervals = [error_rate.wilson(wrong, 300) for wrong in wrongs]

    assert 930 <= sum(low <= 0.02 <= high for low, high in intervals) <= 985


@given(*[st.integers(0, 1000)] * 4)
def test_the_estimate_lies_within_its_interval(served, right, wrong, reported):
    found = error_rate.estimate(
        served=served, audited=right + wrong, audited_wrong=wrong, reported=reported
    )

    assert 0 <= found.low <= (found.rate or 0) <= found.high <= 1


def test_a_rate_within_budget_never_tightens():
    evidence = error_rate.estimate(served=9000, audited=1000, audited_wrong=20, reported=0)

    assert error_rate.next_strictness(0, evidence, budget=0.02, held_for=timedelta(days=1)) == 0

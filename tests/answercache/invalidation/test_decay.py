from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.answercache.invalidation.decay import Standing, confidence, is_spent, needs_revalidation

START = datetime(2030, 1, 1, tzinfo=UTC)
NEW = Standing(1.0, None, START, START, START + timedelta(days=90))


def day(number):
    return START + timedelta(days=number)


@pytest.mark.parametrize(
    ("days", "expected"), [(0, 1), (13, 1), (14, 0.9), (28, 0.7), (56, 0.3), (63, 0.2), (999, 0)]
)
def test_it_falls_a_tenth_for_each_full_week_after_the_first(days, expected):
    assert confidence(NEW, day(days)) == expected


def test_acceptance_and_recent_use_raise_it():
    assert confidence(replace(NEW, acceptance_rate=0.9), day(28)) == 0.7
    assert confidence(replace(NEW, acceptance_rate=0.95), day(28)) == 0.8
    assert confidence(replace(NEW, last_used_at=day(26)), day(28)) == 0.75


def test_revalidation_is_due_after_a_week_or_at_low_confidence():
    assert not needs_revalidation(NEW, day(7))
    assert needs_revalidation(NEW, day(7.1))
    assert needs_revalidation(replace(NEW, confidence_score=0.6), day(0))


def test_an_entry_is_spent_by_decay_or_by_expiry():
    assert not is_spent(NEW, day(62), retire_under=0.3)
    assert is_spent(NEW, day(63), retire_under=0.3)
    assert is_spent(replace(NEW, last_validated_at=day(89)), day(90), retire_under=0.3)


@given(st.floats(0, 1), st.none() | st.floats(0, 1), st.floats(-10, 500), st.floats(0, 500))
def test_it_stays_in_range_and_never_rises_with_time(base, acceptance, days, more):
    standing = replace(NEW, confidence_score=base, acceptance_rate=acceptance)

    assert 0 <= confidence(standing, day(days + more)) <= confidence(standing, day(days)) <= 1

"""The judge's verdicts on matches just short of the threshold can lower it."""

import pytest
from django.utils import timezone

from apps.answercache.judge import Ruling
from apps.answercache.matching.pairs import Verdict, compare
from apps.answercache.models import JudgedMatch
from apps.answercache.quality import audit
from apps.providers.query import Query
from tests.accounts.factories import UserFactory
from tests.answercache.factories import cached, find

NEARLY = "Do you offer a student discount?", "Are there cheaper prices for students?"


def judged(users, each, *, wrong=0):
    now = timezone.now()
    for number, user in enumerate(UserFactory.create_batch(users) * each):
        ruling = Ruling.DIFFERENT if number < wrong else Ruling.APPLIES
        audit.note_verdict(user_id=user.pk, ruling=ruling, now=now)
    audit.adjust_strictness(now=timezone.now())
    return audit.strictness()


@pytest.mark.parametrize(
    ("users", "each", "wrong", "strictness"),
    [(3, 20, 0, -0.25), (3, 20, 1, -0.25), (3, 20, 2, 0), (3, 19, 0, 0), (1, 200, 0, 0)],
    ids=["all right", "within budget", "over budget", "too few", "one user"],
)
def test_it_takes_enough_right_verdicts_from_several_users(db, users, each, wrong, strictness):
    assert judged(users, each, wrong=wrong) == strictness


def test_the_same_verdicts_do_not_count_twice(db):
    judged(3, 20)
    audit.adjust_strictness(now=timezone.now())

    assert audit.strictness() == -0.25


def test_a_match_next_in_line_is_noted_and_served_after_a_step(user, other_user, model):
    assert compare(*map(Query, NEARLY)).verdict is Verdict.UNSURE
    model.say({"verdict": "applies"})
    for asker in (user, other_user):
        cached(asker, NEARLY[0])

    assert find(user, NEARLY[1])
    assert JudgedMatch.objects.get().applies
    judged(3, 20)

    assert find(other_user, NEARLY[1])
    assert len(model.requests) == 1

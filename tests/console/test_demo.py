import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.accounts.models import User
from apps.answercache.models import CacheInvalidationEvent, InvalidationTrigger
from apps.answercache.types import Tier
from apps.chat.models import LookupLog, Turn
from apps.console.candidates import listing as candidates
from apps.console.dashboard.report import PERIODS, build_report
from apps.escalation.models import Offer
from apps.vault.models import Document, Status
from tests.accounts.factories import UserFactory
from tests.answercache.faq.factories import saved_entry
from tests.chat.support import GENERAL, FaithfulModel, ask
from tests.conftest import client_for
from tests.support.model_server import Say
from tests.vault.factories import indexed_document


@pytest.fixture
def admin(fixed_rows):
    return UserFactory(username="admin", is_staff=True, is_superuser=True)


def demo():
    output = StringIO()
    call_command("demo", stdout=output)
    return output.getvalue()


def test_it_fills_an_install_with_no_model_and_no_worker(fixed_rows, client):
    output = demo()

    month, day = (build_report(PERIODS[name], timezone.now()) for name in ("30d", "24h"))
    assert f"asked {month['overall'].sums.questions:.0f} questions" in output
    for chart in (month["tier_chart"], month["token_chart"]):
        assert sum(bool(column.segments) for column in chart.columns) >= 7
    recent = Turn.objects.filter(created_at__gt=timezone.now() - timedelta(hours=23))
    assert day["overall"].sums.lookups == recent.count() < Turn.objects.count() / 2
    assert day["wrong_hits"].served == recent.filter(was_similar=True).count()
    assert month["wrong_hits"].served == Turn.objects.filter(was_similar=True).count()
    assert set(Document.objects.values_list("status", flat=True)) == {Status.READY}
    hits = LookupLog.objects.exclude(tier=Tier.COMPUTED).values_list("tier", "is_curated")
    assert set(hits) == {(tier, faq) for tier in (Tier.EXACT, Tier.SIMILAR) for faq in (0, 1)}
    assert {"accepted", "declined"} <= set(Offer.objects.values_list("status", flat=True))
    assert CacheInvalidationEvent.objects.filter(trigger_type=InvalidationTrigger.DOCUMENT_CHANGE)
    rents = Turn.objects.filter(question__contains="rent for").order_by("created_at")
    assert ["985 euros" in turn.answer for turn in rents] == [False, False, True]
    (group,) = candidates.open_groups()
    assert "Is there a mobile app?" in candidates.describe(group).wordings

    assert client.login(username="demo", password=re.search(r"Password +(\S+)", output)[1])
    assert b"I meant charts" in client.get("/admin/answercache/answercache/review/flagged/").content
    with pytest.raises(CommandError, match="loaded already"):
        demo()


def test_a_failed_run_leaves_no_users_and_can_be_tried_again(admin, model):
    call_command("seed_global_cache", stdout=StringIO())
    ask(client_for(admin), "What is OSQR?")
    model.default = Say(status=500)
    with pytest.raises(CommandError):
        demo()
    assert list(User.objects.all()) == [admin]
    assert LookupLog.objects.count() == 1

    model.handler = FaithfulModel()
    assert "Password" in demo()


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda admin: UserFactory(username="alice"), "user accounts"),
        (lambda admin: UserFactory(username="demo", is_superuser=True), "demo user's name"),
        (lambda admin: indexed_document(admin, "Lease", "The rent is 800 euros."), "documents"),
        (lambda admin: ask(client_for(admin), GENERAL), "conversations"),
        (lambda admin: saved_entry("When are you open?", "Nine to five."), "its own FAQ"),
    ],
)
def test_it_refuses_an_install_in_use(admin, use, reason):
    use(admin)
    users = User.objects.count()

    with pytest.raises(CommandError, match=reason):
        demo()
    assert User.objects.count() == users

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.accounts.models import Site, User
from apps.core.errors import LimitReached
from apps.widget import limits
from apps.widget.models import DailyUse
from tests.accounts.factories import SiteFactory
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, published
from tests.answercache.faq.shop import ANSWERS, REFUND, open_shop
from tests.widget.support import UNKNOWN, Guest, refusal

LIMITED, SPENT = (429, "rate_limited"), (429, "site_budget_spent")


def limit(site, **limits):
    Site.objects.filter(pk=site.pk).update(**limits)


def test_a_visitor_over_their_limit_costs_their_neighbours_nothing(site, guest):
    limit(site, visitor_limit=2, address_limit=3)
    guest.answer(UNKNOWN), guest.answer(UNKNOWN)

    response = guest.ask(UNKNOWN)

    assert refusal(response) == LIMITED
    assert "2 questions an hour from you." in response.json()["error"]["message"]
    assert 0 < int(response["Retry-After"]) <= 3600
    Guest(site).answer(UNKNOWN)


def test_an_address_cannot_make_visitors_past_its_limit(site):
    limit(site, address_limit=2)
    statuses = [Guest(site).ask(UNKNOWN).status_code for _ in range(4)]

    assert statuses == [200, 200, 429, 429]
    assert User.objects.filter(is_visitor=True).count() == 2
    Guest(site, address="192.0.2.2").answer(UNKNOWN)
    Guest(SiteFactory(address_limit=1)).answer(UNKNOWN)


@pytest.mark.parametrize(("proxies", "second"), [(0, 429), (1, 200)])
def test_only_the_operators_proxy_is_believed_about_an_address(site, settings, proxies, second):
    settings.PROXIES = proxies
    limit(site, address_limit=1)

    def status(forwarded):
        headers = {"X-Forwarded-For": forwarded}
        return Guest(site).send("post", "ask", {"question": UNKNOWN}, **headers).status_code

    assert status("198.51.100.1") == 200
    assert status("198.51.100.2") == second
    assert status("203.0.113.9, 198.51.100.1") == 429


@pytest.mark.parametrize("stream", [False, True])
def test_a_spent_budget_still_serves_the_faq_and_calls_no_model(site, guest, model, stream):
    open_shop()
    limit(site, daily_limit=1)
    guest.answer(REFUND)
    assert guest.answer(UNKNOWN)["answer"] == model.default
    calls = len(model.requests)

    latecomer = Guest(site)
    assert refusal(latecomer.ask("Why is the sky blue?", stream=stream)) == SPENT
    assert latecomer.answer(REFUND)["answer"] == ANSWERS[REFUND]
    assert len(model.requests) == calls

    DailyUse.objects.update(day=timezone.now().date() - timedelta(days=1))
    latecomer.answer("Why is the sky blue?")
    assert limits.used_today(site, timezone.now()) == 1


def test_the_judge_draws_on_the_budget_and_rests_when_it_is_spent(site, guest, model):
    published(EXPORT)
    model.say({"verdict": "applies"})
    limit(site, daily_limit=0)
    assert refusal(guest.ask(EXPORT_LOOSELY)) == SPENT
    assert not model.requests

    limit(site, daily_limit=1)
    assert guest.answer(EXPORT_LOOSELY)["metadata"]["curated"]
    assert limits.used_today(site, timezone.now()) == len(model.requests) == 1


def test_the_budget_does_not_outlast_the_visitors_request(site, guest, api, model):
    limit(site, daily_limit=0)
    assert refusal(guest.ask(UNKNOWN)) == SPENT

    assert api.post("/api/v1/ask", {"question": UNKNOWN}).status_code == 200


def test_questions_at_once_cannot_overspend(site):
    site.daily_limit, now = 3, timezone.now()

    def claims(_):
        budget = limits.DailyBudget(site, now)
        try:
            budget.claim(), budget.claim()
        except LimitReached:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(claims, range(12))) == limits.used_today(site, now) == 3

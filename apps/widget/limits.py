"""What visitors may ask: so much an hour each and by address, and so much a day together."""

import math
from datetime import datetime, time, timedelta

from django.utils.crypto import salted_hmac

from apps.accounts.limits import count
from apps.accounts.models import Site
from apps.core import sql
from apps.core.errors import LimitReached
from apps.widget.models import DailyUse

_HOUR_SECONDS = 3600
_SPENT = "This chat has reached its limit for today, and can answer only common questions."
# A request that began before midnight must not turn the day back.
_CLAIM = sql.Prepared("""
    INSERT INTO widget_dailyuse AS used (site_id, day, questions) VALUES (%s, %s, 1)
    ON CONFLICT (site_id) DO UPDATE SET day = greatest(used.day, excluded.day),
        questions = CASE WHEN used.day < excluded.day THEN 1 ELSE used.questions + 1 END
    WHERE used.day < excluded.day OR used.questions < %s
""")


def count_for_visitor(site: Site, visitor_id: int) -> None:
    _count(f"visitor:{visitor_id}", site.visitor_limit, "from you")


def count_for_address(site: Site, address: str) -> None:
    network = salted_hmac("address", address, algorithm="sha256").hexdigest()[:32]
    _count(f"site:{site.pk}:{network}", site.address_limit, "from your network")


def used_today(site: Site, now: datetime) -> int:
    today = DailyUse.objects.filter(site=site, day=now.date())
    return today.values_list("questions", flat=True).first() or 0


class DailyBudget:
    """One question's claim on its site's budget, made when it first turns out to need one."""

    def __init__(self, site: Site, now: datetime) -> None:
        self._site, self._now = site, now
        self._is_claimed = False

    def is_spent(self) -> bool:
        return used_today(self._site, self._now) >= self._site.daily_limit

    def claim(self) -> None:
        site, today = self._site, self._now.date()
        if not self._is_claimed and site.daily_limit:
            self._is_claimed = bool(sql.execute(_CLAIM, [site.pk, today, site.daily_limit]))
        if not self._is_claimed:
            midnight = datetime.combine(today + timedelta(days=1), time(), self._now.tzinfo)
            wait = math.ceil((midnight - self._now).total_seconds())
            raise LimitReached(_SPENT, code="site_budget_spent", retry_after=wait)


def _count(name: str, allowed: int, whose: str) -> None:
    asked, wait = count(name, 1, _HOUR_SECONDS)
    if asked > allowed:
        message = (
            f"This chat takes {allowed:,} questions an hour {whose}. "
            f"Try again in {math.ceil(wait / 60)} min."
        )
        raise LimitReached(message, retry_after=wait)

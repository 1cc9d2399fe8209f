from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from apps.console import roles
from apps.console.admin.base import staff_of
from apps.console.dashboard.periods import DEFAULT_PERIOD, PERIODS
from apps.console.dashboard.report import build_report


def add_dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """The theme calls this for the admin's front page."""
    if not staff_of(request).has_perm(roles.VIEW_DASHBOARD):
        return context
    chosen = request.GET.get("period", "")
    period = PERIODS.get(chosen, PERIODS[DEFAULT_PERIOD])
    return context | {
        "title": "Dashboard",
        "periods": PERIODS,
        "period": period,
        "currency": settings.CURRENCY,
        "report": build_report(period, timezone.now()),
    }

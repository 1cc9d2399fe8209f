from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone

from apps.answercache.quality import audit
from apps.answercache.quality.error_rate import WrongHitRate
from apps.core.commands import AppCommand

_MOST_DAYS = 3650


class Command(AppCommand):
    help = "Prints how often a served similar match answered a different question."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=audit.WINDOW.days, help="the period")

    def handle(self, *args: Any, days: int, **options: Any) -> None:
        if not 1 <= days <= _MOST_DAYS:
            raise CommandError(f"--days must be from 1 to {_MOST_DAYS}.")
        measured = audit.wrong_hit_rate(timezone.now() - timedelta(days=days))
        lines = {
            "Period": f"the last {days} days",
            "Similar matches served": f"{measured.served:,}",
            "Audited at random": f"{measured.audited:,} ({measured.audited_wrong:,} wrong)",
            "Reported wrong by users": f"{measured.reported:,}",
            "Wrong-hit rate": _describe(measured),
            "Error budget": f"{settings.ERROR_BUDGET:.1%}",
            "Strictness, -1 to 1": f"{audit.strictness():g}",
        }
        for label, value in lines.items():
            self.stdout.write(f"{label:<25}{value}")


def _describe(measured: WrongHitRate) -> str:
    if measured.rate is None:
        return "not measured yet (audits need a fast model)"
    if not measured.audited:
        return f"at least {measured.rate:.1%}, from users' reports alone"
    return f"{measured.rate:.1%} (95% interval {measured.low:.1%} to {measured.high:.1%})"

"""Everything on the dashboard. It is made of counts alone, so any curator may see it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any, Literal

from django.conf import settings
from django.db.models import Count, Min, Q
from django.http import HttpRequest
from django.utils import timezone

from apps.accounts.authentication import user_of
from apps.answercache.models import CacheInvalidationEvent, InvalidationTrigger, Vote
from apps.answercache.quality import audit
from apps.chat.models import LookupLog
from apps.chat.writing.notices import HOW_TO_ADD_A_MODEL
from apps.console import roles
from apps.console.dashboard.charts import BarChart, stacked_bars
from apps.console.dashboard.sums import ratio
from apps.console.dashboard.tallies import Tallies, is_behind, read_tallies
from apps.console.dashboard.traffic import CACHED_TIERS, OUTCOMES, Slice, cut, over_time
from apps.core.modes import Mode
from apps.providers import registry
from apps.providers.health import model_problem
from apps.vault.models import Document, Status


@dataclass(frozen=True)
class Period:
    name: str
    span: Literal["hour", "day"]
    length: int

    def starts(self, now: datetime) -> list[datetime]:
        """The last of these hours or days is the one under way."""
        hour = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        last = hour if self.span == "hour" else hour.replace(hour=0)
        step = timedelta(hours=1 if self.span == "hour" else 24)
        return [last - step * back for back in reversed(range(self.length))]

    def label(self, start: datetime) -> str:
        return f"{start:%H:%M}" if self.span == "hour" else f"{start.day} {start:%b}"


PERIODS = {
    "24h": Period("24 hours", "hour", 24),
    "7d": Period("7 days", "day", 7),
    "30d": Period("30 days", "day", 30),
    "90d": Period("90 days", "day", 90),
    "1y": Period("12 months", "day", 365),
}
DEFAULT_PERIOD = "7d"


@dataclass(frozen=True)
class Goal:
    name: str
    value: float | None
    target: float
    unit: Literal["share", "seconds", "count"]
    is_floor: bool = False

    @property
    def is_met(self) -> bool | None:
        if self.value is None:
            return None
        return self.value > self.target if self.is_floor else self.value < self.target


def add_dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """The theme calls this for the admin's front page."""
    if not user_of(request).has_perm(roles.VIEW_DASHBOARD):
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


def build_report(period: Period, now: datetime) -> dict[str, Any]:
    starts = period.starts(now)
    tallies = read_tallies(period.span, starts[0])
    overall = cut(tallies, "All modes")
    wrong_hits = audit.wrong_hit_rate(starts[0])
    return {
        "overall": overall,
        "modes": [cut(tallies, mode.label, modes=[mode]) for mode in Mode],
        "tiers": [
            (cut(tallies, tier, tiers=[tier]), part) for tier, part in overall.shares.items()
        ],
        "failures": _failures(tallies),
        "goals": _goals(tallies, overall, wrong_hits.rate),
        "money": {"spent": overall.sums.money_spent, "saved": overall.sums.money_saved},
        "wrong_hits": wrong_hits,
        "model_advice": model_problem() if registry.main_model() else HOW_TO_ADD_A_MODEL,
        "strictness": audit.strictness(),
        **_verdicts(starts[0]),
        "invalidations": _invalidations(starts[0]),
        "backlog": _backlog(),
        "is_behind": is_behind(),
        **_charts(tallies, starts, [period.label(start) for start in starts]),
    }


def _goals(tallies: Tallies, overall: Slice, wrong_hit_rate: float | None) -> list[Goal]:
    quick = cut(tallies, "Quick", modes=[Mode.QUICK])
    repeats_hit = ratio(cut(tallies, "Hits", tiers=CACHED_TIERS).sums.repeats, overall.sums.repeats)
    # With no model or no vault these would be zero, whatever the cache did.
    tokens = overall.tokens_per_answer if overall.sums.tokens else None
    vault_share = overall.vault_share if _are_vaults_used(overall) else None
    return [
        Goal("Hit rate on repeats", repeats_hit, 0.6, "share", is_floor=True),
        Goal("Wrong similar hits", wrong_hit_rate, settings.ERROR_BUDGET, "share"),
        Goal("Mean latency in Quick", quick.mean_seconds, 1.5, "seconds"),
        Goal("Tokens per question", tokens, 1200, "count"),
        Goal("Searched a vault", vault_share, 0.3, "share"),
    ]


def _are_vaults_used(overall: Slice) -> bool:
    own_documents = Document.objects.filter(user__held_library=None)
    return bool(overall.sums.vault_searches or overall.sums.offers) or own_documents.exists()


def _failures(tallies: Tallies) -> dict[str, float]:
    failed = cut(tallies, "Failed", tiers=[LookupLog.Ending.FAILED]).sums
    return {"questions": failed.questions, "later_steps": failed.lookups - failed.questions}


def _charts(tallies: Tallies, starts: list[datetime], labels: list[str]) -> dict[str, BarChart]:
    questions = attrgetter("questions")
    by_tier = {tier: over_time(tallies, starts, questions, [tier]) for tier in OUTCOMES}
    tokens = {
        "spent": over_time(tallies, starts, attrgetter("tokens")),
        "saved": over_time(tallies, starts, attrgetter("tokens_saved")),
    }
    return {
        "tier_chart": stacked_bars(labels, by_tier),
        "token_chart": stacked_bars(labels, tokens),
    }


def _verdicts(since: datetime) -> dict[str, float | None]:
    votes = Vote.objects.filter(created_at__gte=since)
    counts = votes.aggregate(cast=Count("*"), accepted=Count("pk", filter=Q(is_accepted=True)))
    return {"verdicts": counts["cast"], "acceptance": ratio(counts["accepted"], counts["cast"])}


def _invalidations(since: datetime) -> list[tuple[str, int, float]]:
    events = CacheInvalidationEvent.objects.filter(created_at__gte=since)
    counts = dict(events.values_list("trigger_type").annotate(count=Count("*")))
    most = max(counts.values(), default=1)
    return [
        (label.capitalize(), counts.get(trigger, 0), counts.get(trigger, 0) / most)
        for trigger, label in InvalidationTrigger.choices
    ]


def _backlog() -> dict[str, Any]:
    is_waiting = Q(status__in=[Status.PENDING, Status.PROCESSING])
    return Document.objects.exclude(status=Status.READY).aggregate(
        waiting=Count("pk", filter=is_waiting),
        oldest=Min("updated_at", filter=is_waiting),
        failed=Count("pk", filter=Q(status=Status.FAILED)),
    )

"""The test box: which shared answer a question would get. It counts no hit and logs nothing."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from apps.answercache.explain import Explanation, explain
from apps.answercache.models import FaqEntry
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.encyclopedia.lookup import Found, find_canonical, find_draft
from apps.providers.query import Query
from apps.providers.run import Run

_NOBODY = 0


@dataclass(frozen=True)
class Trial:
    faq: Explanation
    entry: FaqEntry | None
    # Set when the encyclopedia has an answer that comes before the FAQ's.
    article: Found | None


def try_question(question: str, domain: str, now: datetime) -> Trial:
    faq = explain(question)
    entry = FaqEntry.objects.filter(pk=faq.entry_id).first() if faq.entry_id else None
    priorities = {"exact": settings.PRIORITY_EXACT, "similar": settings.PRIORITY_SIMILAR}
    to_beat = priorities.get(faq.outcome, settings.PRIORITY_FALLBACK)
    return Trial(faq, entry, _article(question, domain, to_beat, now))


def _article(question: str, domain: str, to_beat: float, now: datetime) -> Found | None:
    key = Key(_NOBODY, Query(question), Mode.QUICK, "", read_versions(None))
    tiers = {find_canonical: settings.PRIORITY_CANONICAL, find_draft: settings.PRIORITY_DRAFT}
    found = (
        find(key=key, domain=domain, run=Run(), now=now, options=Options(include_own=False))
        for find in sorted(tiers, key=tiers.__getitem__, reverse=True)
        if tiers[find] > to_beat
    )
    return next(filter(None, found), None)

"""Marks the wordings that missed when they were asked, and have a curated answer by now."""

import time

from django.db.models import F, QuerySet

from apps.answercache.lookup.explain import trial_lookup
from apps.chat.stages.look_up import tiers_by_priority
from apps.console.models import AskedWording
from apps.core.versions import read_versions
from apps.providers import health

_MOST_CHECKED = 1000
_MOST_SECONDS = 20.0


def curated_version() -> int:
    """Moves with the FAQ and with the encyclopedia."""
    versions = read_versions(None)
    return versions.faq ^ versions.encyclopedia


def unchecked_wordings(version: int) -> QuerySet[AskedWording]:
    """Only in subjects that staff are shown, or were until they were answered."""
    wordings = AskedWording.objects.exclude(checked_version=version)
    shown = wordings.filter(group__subject__users__gt=0)
    return shown | wordings.filter(is_answered=True)


def check_answered() -> bool:
    """Whether any mark changed. What there is no time for waits for the next run."""
    version, tiers = curated_version(), tiers_by_priority()
    order = (F("group__subject__users").desc(nulls_last=True), "-users", "pk")
    deadline, has_changed = time.monotonic() + _MOST_SECONDS, False
    for wording in unchecked_wordings(version).order_by(*order)[:_MOST_CHECKED]:
        # Without the embedder, every rewording would seem to miss.
        if time.monotonic() > deadline or health.embedder_problem():
            break
        hit = trial_lookup(wording.as_query()).find(tiers)
        is_answered = bool(hit and hit.is_curated)
        has_changed |= is_answered != wording.is_answered
        marks = {"is_answered": is_answered, "checked_version": version}
        AskedWording.objects.filter(pk=wording.pk).update(**marks)
    return has_changed

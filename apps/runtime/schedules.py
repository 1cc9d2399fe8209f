"""Installs the built-in schedules. What staff changed stays, and the rest follows the release."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.forms import model_to_dict
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler, ModelEntry

from apps.runtime.models import ShippedSchedule

_TIMING = ("interval", "crontab", "solar", "clocked")
_OPTIONS = ("args", "kwargs", "queue", "exchange", "routing_key", "priority", "headers")
# The fields of a group only make sense together.
_GROUPS = {
    "timing": _TIMING,
    "expiry": ("expires", "expire_seconds"),
    **{name: (name,) for name in _OPTIONS},
}


class Scheduler(DatabaseScheduler):  # type: ignore[misc]
    def setup_schedule(self) -> None:
        """The library's own overwrites every built-in schedule, and never removes one."""
        install(self.app.conf.beat_schedule)


@transaction.atomic
def install(schedules: Mapping[str, Mapping[str, Any]]) -> None:
    dropped = ShippedSchedule.objects.exclude(name__in=schedules)
    PeriodicTask.objects.filter(name__in=dropped.values("name")).delete()
    dropped.delete()
    for name, entry in schedules.items():
        _install_one(name, entry)


def _install_one(name: str, entry: Mapping[str, Any]) -> None:
    before = PeriodicTask.objects.select_for_update().filter(name=name).first()
    ModelEntry.from_entry(name, expires=None, **entry)
    task = PeriodicTask.objects.get(name=name)
    shipped = _settings(task)
    last, _ = ShippedSchedule.objects.get_or_create(name=name, defaults={"settings": shipped})
    if before:
        _keep_changes(task, before, last.settings)
    last.settings = shipped
    last.save()


def _keep_changes(task: PeriodicTask, before: PeriodicTask, shipped: Mapping[str, Any]) -> None:
    changed = [group for group, value in _settings(before).items() if value != shipped[group]]
    for field in (field for group in changed for field in _GROUPS[group]):
        setattr(task, field, getattr(before, field))
    task.save()


def _settings(task: PeriodicTask) -> dict[str, list[str]]:
    return {group: [_value(task, name) for name in names] for group, names in _GROUPS.items()}


def _value(task: PeriodicTask, field: str) -> str:
    """Staff can edit an interval itself, so its id does not say whether it changed."""
    value = getattr(task, field)
    if value and field in _TIMING:
        return " ".join(map(str, model_to_dict(value, exclude=["id"]).values()))
    return str(value)

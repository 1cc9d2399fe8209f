"""django-celery-beat's own admin, in the console's theme."""

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from django_celery_beat import admin as beat
from django_celery_beat import models
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

admin.site.unregister(
    [
        models.PeriodicTask,
        models.IntervalSchedule,
        models.CrontabSchedule,
        models.SolarSchedule,
        models.ClockedSchedule,
    ]
)
admin.site.register([models.IntervalSchedule, models.CrontabSchedule], ModelAdmin)


class TaskSelect(UnfoldAdminSelectWidget, beat.TaskSelectWidget):
    pass


class PeriodicTaskForm(beat.PeriodicTaskForm):
    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.fields["regtask"].widget = TaskSelect()
        self.fields["task"].widget = UnfoldAdminTextInputWidget()
        if is_built_in(self.instance):
            for name in ("name", "regtask", "task"):
                self.fields[name].disabled = True
            self.fields["name"].help_text = "Built in: it can be retimed or switched off."


@admin.register(models.PeriodicTask)
class PeriodicTaskAdmin(beat.PeriodicTaskAdmin, ModelAdmin):
    form = PeriodicTaskForm
    date_hierarchy = None
    list_display = ("name", "enabled", "scheduler", "last_run_at", "total_run_count")
    list_filter = ("enabled",)

    def has_delete_permission(
        self, request: HttpRequest, obj: models.PeriodicTask | None = None
    ) -> bool:
        return not (obj and is_built_in(obj)) and super().has_delete_permission(request, obj)


def is_built_in(task: models.PeriodicTask) -> bool:
    """Beat knows these by name, and would put back one that was renamed or deleted."""
    return task.name in settings.CELERY_BEAT_SCHEDULE

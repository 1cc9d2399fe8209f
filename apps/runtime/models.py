from django.db import models


class FirstStart(models.Model):
    """Exists once the first start is done, so that what staff later remove stays removed."""

    finished_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"First start, {self.finished_at:%Y-%m-%d}"


class ShippedSchedule(models.Model):
    """A built-in schedule as the release had it. Where its row differs, staff have changed it."""

    name = models.CharField(primary_key=True, max_length=200)
    settings = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

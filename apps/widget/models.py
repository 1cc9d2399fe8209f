from django.db import models

from apps.accounts.models import Site


class DailyUse(models.Model):
    """In PostgreSQL, so that a site's budget holds while Redis is down."""

    site = models.OneToOneField(Site, primary_key=True, on_delete=models.CASCADE, related_name="+")
    day = models.DateField()
    questions = models.PositiveIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.questions} questions on {self.day}"

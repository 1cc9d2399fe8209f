from django.db import models


class FirstStart(models.Model):
    """Exists once the first start is done, so that what staff later remove stays removed."""

    finished_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"First start, {self.finished_at:%Y-%m-%d}"

from django.db import models


class Version(models.Model):
    """A stamp that changes whenever its subject does. See `versions.py`."""

    name = models.CharField(primary_key=True, max_length=64)
    value = models.BigIntegerField()

    def __str__(self) -> str:
        return self.name

from django.db import models


class Mode(models.TextChoices):
    """How much work an answer may take, shallowest first."""

    QUICK = "quick"
    THOUGHTFUL = "thoughtful"
    CONTEMPLATE = "contemplate"
    COUNCIL = "council"

    @property
    def and_deeper(self) -> list["Mode"]:
        """The modes whose answers are good enough for this one."""
        modes = list(Mode)
        return modes[modes.index(self) :]

    @property
    def deliberates(self) -> bool:
        return self in Mode.CONTEMPLATE.and_deeper

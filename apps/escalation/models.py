import uuid
from functools import cached_property
from typing import TypedDict

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.listing import count_of, long_date
from apps.inventory.selectors import still_held


class OfferStatus(models.TextChoices):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"


class OfferedDocument(TypedDict):
    id: str
    title: str
    path: str
    score: float


class Offer(models.Model):
    """A proposal to read documents. It holds no title, so a deleted document leaves none behind."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    conversation_id = models.UUIDField(null=True)
    question = models.TextField()
    reason = models.CharField(max_length=32)
    document_ids = ArrayField(models.UUIDField(), help_text="Best first.")
    scores = ArrayField(models.FloatField())
    status = models.CharField(max_length=16, choices=OfferStatus, default=OfferStatus.OPEN)
    created_at = models.DateTimeField()
    answered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["user", "conversation_id"], name="offer_conversation"),
            models.Index(
                fields=["user", "answered_at"],
                condition=models.Q(status="declined"),
                name="offer_declines",
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(status="open", answered_at=None)
                | models.Q(status__in=["accepted", "declined"], answered_at__isnull=False),
                name="offer_answer_is_dated",
            )
        ]

    def __str__(self) -> str:
        return f"{self.id} ({self.status})"

    @cached_property
    def relevant(self) -> list[RelevantDocument]:
        return still_held(self.user_id, dict(zip(self.document_ids, self.scores, strict=True)))

    @property
    def documents(self) -> list[OfferedDocument]:
        return [
            {"id": str(d.id), "title": d.title, "path": d.path, "score": d.score}
            for d in self.relevant
        ]

    @property
    def prompt(self) -> str:
        if not self.relevant:
            return "The documents that were offered have since been deleted."
        best = f"“{self.relevant[0].title}” from {long_date(self.relevant[0].uploaded_at)}"
        lead_in, them = (":", "it") if len(self.relevant) == 1 else (", including", "them")
        return (
            f"You have {count_of(self.relevant)} related to this{lead_in} {best}. "
            f"Would you like me to review {them}?"
        )

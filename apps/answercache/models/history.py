"""What happened to entries. Nothing here holds a user's text."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.answercache.models.entries import AnswerCache
from apps.core.vectors import EmbeddingField


class InvalidationTrigger(models.TextChoices):
    TIME_DECAY = "time_decay"
    DOCUMENT_CHANGE = "document_change"
    DOCUMENT_ADDED = "document_added"
    DOCUMENT_DELETED = "document_deleted"
    USER_CORRECTION = "user_correction"
    SEMANTIC_CONFLICT = "semantic_conflict"
    MANUAL = "manual"


class CacheInvalidationEvent(models.Model):
    cache_entry = models.ForeignKey(AnswerCache, on_delete=models.CASCADE, related_name="events")
    trigger_type = models.CharField(max_length=20, choices=InvalidationTrigger)
    trigger_source = models.CharField(max_length=200, blank=True)
    reason = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.get_trigger_type_display()


class Revision(models.Model):
    """A global entry as one edit left it, for history and rollback."""

    entry = models.ForeignKey(AnswerCache, on_delete=models.CASCADE, related_name="revisions")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    content = models.JSONField()
    note = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ("view",)
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Revision of {self.created_at:%Y-%m-%d %H:%M}"


class Override(models.Model):
    """A question that staff have answered, which outdates what users cached for it before."""

    text = models.TextField()
    question_hash = models.CharField(max_length=64, unique=True)
    terms = ArrayField(models.TextField())
    embedding = EmbeddingField(null=True)
    embedder = models.CharField(max_length=200, blank=True)
    source = models.CharField(max_length=200)
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Override {self.pk}"

import uuid

from django.conf import settings
from django.db import models

from apps.core.vectors import EmbeddingField


class Status(models.TextChoices):
    PENDING = "pending"
    PROCESSING = "processing"
    READY = "ready"
    FAILED = "failed"


class Document(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="documents"
    )
    title = models.CharField(max_length=300)
    file_name = models.CharField(max_length=300)
    file_type = models.CharField(max_length=16)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    searchable = models.BooleanField(
        default=False, help_text="It has chunks, and no replacement is waiting."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.title


class Chunk(models.Model):
    """A passage of a document's current revision."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="chunks")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    text = models.TextField()
    embedding = EmbeddingField()
    embedder = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.document_id} #{self.position}"

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.core.vectors import EmbeddingField
from apps.vault.models import Document


class SummarySource(models.TextChoices):
    EXTRACTIVE = "extractive"
    MODEL = "model"


class TopicCluster(models.Model):
    """A named group of one user's documents. Its members are `inventories`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="topic_clusters"
    )
    name = models.CharField(max_length=200)
    centroid = EmbeddingField()
    embedder = models.CharField(max_length=200)
    sample_size = models.PositiveIntegerField(
        default=1, help_text="How many members the name and centroid were made from."
    )
    created_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.name


class DocumentInventory(models.Model):
    """What is known of a document without reading it. Each revision gets a new row."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    document = models.OneToOneField(Document, on_delete=models.CASCADE, related_name="inventory")
    title = models.CharField(max_length=300)
    file_name = models.CharField(max_length=300)
    path = models.TextField(blank=True, db_default="", default="")
    file_type = models.CharField(max_length=16)
    uploaded_at = models.DateTimeField()
    updated_at = models.DateTimeField(auto_now=True)
    indexed_at = models.DateTimeField()

    auto_summary = models.TextField()
    topic_tags = ArrayField(models.CharField(max_length=60))
    summary_source = models.CharField(
        max_length=16, choices=SummarySource, default=SummarySource.EXTRACTIVE
    )
    summary_due_at = models.DateTimeField(
        null=True, help_text="Set while a model's summary is owed: when to ask again."
    )
    summary_attempts = models.PositiveSmallIntegerField(default=0)

    topic_cluster = models.ForeignKey(
        TopicCluster, null=True, on_delete=models.SET_NULL, related_name="inventories"
    )
    cluster_centroid = EmbeddingField()
    is_rebalanced = models.BooleanField(
        default=False, help_text="It took part in the last rebuild of the clusters."
    )

    embedder = models.CharField(max_length=200)
    facet_vectors = models.BinaryField(help_text="One vector for each stretch of the document.")
    facet_sizes = ArrayField(models.PositiveIntegerField(), help_text="Key terms in each facet.")
    key_terms = models.BinaryField(help_text="Hashes of the terms, facet after facet.")

    class Meta:
        verbose_name_plural = "document inventories"
        indexes = [
            models.Index(fields=["user", "id"], include=["updated_at"], name="inventory_shelves"),
            models.Index(fields=["user", "indexed_at"], name="inventory_arrivals"),
            models.Index(
                fields=["user"], condition=models.Q(is_rebalanced=False), name="inventory_new"
            ),
            models.Index(
                fields=["summary_due_at"],
                condition=models.Q(summary_due_at__isnull=False),
                name="inventory_summary_due",
            ),
        ]

    def __str__(self) -> str:
        return self.title

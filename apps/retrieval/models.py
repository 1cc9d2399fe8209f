from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.vault.models import Document, Edition


class TermIndex(models.Model):
    """The totals that BM25 needs of one user's vault."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, primary_key=True, related_name="+"
    )
    chunk_count = models.PositiveBigIntegerField()
    term_count = models.PositiveBigIntegerField()
    chunks_ever_added = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.chunk_count} chunks"


class PostingList(models.Model):
    """Where a term occurs in one segment of a user's vault, packed as in `bm25.POSTING`."""

    pk = models.CompositePrimaryKey("user_id", "term", "segment")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        on_delete=models.CASCADE,
        related_name="+",
        db_index=False,
        # A check for each row would cost more than the write. `TermIndex` has the constraint.
        db_constraint=False,
    )
    term = models.TextField(db_collation="C")
    segment = models.PositiveIntegerField()
    postings = models.BinaryField()
    edition = models.ForeignKey(
        Edition,
        null=True,
        on_delete=models.CASCADE,
        related_name="+",
        db_index=False,
        db_constraint=False,
        help_text="Set if the segment is one slice of a long text.",
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["edition"],
                condition=models.Q(edition__isnull=False),
                name="postings_of_editions",
            )
        ]

    def __str__(self) -> str:
        return f"Segment {self.segment}"


class IndexedDocument(models.Model):
    """What a document added to the index, so that it can be taken out again."""

    document = models.OneToOneField(Document, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    name = models.TextField(db_collation="C", help_text="The title, as other text would name it.")
    segment = models.PositiveIntegerField()
    terms = models.TextField(help_text="Separated by spaces.")
    chunk_count = models.PositiveIntegerField()
    term_count = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["user", "name"], name="indexed_document_name")]

    def __str__(self) -> str:
        return str(self.document_id)


class IndexedSlice(models.Model):
    """What one slice of a long text adds to the index, once its edition is live."""

    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="+")
    document_number = models.BigIntegerField(help_text="The id kept for its `IndexedDocument`.")
    term_count = models.PositiveIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.term_count} terms"


class ResearchTurn(models.Model):
    """What a conversation asked and read. It points at passages, and holds none of their text."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    conversation_id = models.UUIDField()
    question = models.TextField()
    chunk_ids = ArrayField(models.BigIntegerField())
    document_ids = ArrayField(models.UUIDField())

    class Meta:
        indexes = [models.Index(fields=["user", "conversation_id"], name="research_conversation")]

    def __str__(self) -> str:
        return str(self.conversation_id)

import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from apps.core.vectors import EmbeddingField

LONGEST_NAME = 300
LONGEST_LIBRARY_NAME = 100


class Status(models.TextChoices):
    PENDING = "pending"
    PROCESSING = "processing"
    READY = "ready"
    FAILED = "failed"


class State(models.TextChoices):
    WAITING = "waiting"
    CURRENT = "current"
    FAILED = "failed"


class Document(models.Model):
    """Named after its current revision. Status, error and warnings tell of its newest one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="documents"
    )
    title = models.CharField(max_length=LONGEST_NAME)
    file_name = models.CharField(max_length=LONGEST_NAME)
    file_type = models.CharField(max_length=16)
    source_path = models.TextField(blank=True, help_text="Where `ingest` found the file.")
    path = models.TextField(
        blank=True, db_default="", default="", help_text="From the imported folder down."
    )
    was_uploaded = models.BooleanField(
        db_default=False,
        default=False,
        help_text="As well as found by `ingest`, so no sync deletes it.",
    )
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list, blank=True)
    searchable = models.BooleanField(
        default=False, help_text="It has chunks, and no replacement is waiting."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    content_changed_at = models.DateTimeField(
        null=True, blank=True, help_text="When a file with other bytes last replaced it."
    )

    class Meta:
        indexes = [
            models.Index(fields=["user", "-created_at"], name="documents_newest_first"),
            models.Index(
                fields=["user"],
                condition=models.Q(status__in=[Status.PENDING, Status.PROCESSING]),
                name="documents_being_indexed",
            ),
            models.Index(
                fields=["user"], condition=models.Q(searchable=False), name="documents_unsearchable"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(searchable=False)
                | models.Q(status__in=[Status.READY, Status.FAILED]),
                name="unsearchable_while_indexing",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def path_or_name(self) -> str:
        return self.path or self.file_name


class Revision(models.Model):
    """One uploaded file. A document has at most its current one, and one meant to succeed it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="revisions")
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    title = models.CharField(max_length=LONGEST_NAME)
    is_title_chosen = models.BooleanField(
        db_default=False, default=False, help_text="Otherwise the title follows the file."
    )
    file_name = models.CharField(max_length=LONGEST_NAME)
    path = models.TextField(blank=True, db_default="", default="")
    file = models.FileField()
    size = models.PositiveBigIntegerField()
    content_hash = models.CharField(max_length=64)
    text = models.TextField(blank=True, help_text="As extracted.")
    claim = models.UUIDField(null=True, blank=True, help_text="Held by the job that indexes it.")
    lease_until = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    queued_at = models.DateTimeField()
    retry_at = models.DateTimeField(
        null=True, blank=True, help_text="Set when it failed for a reason that may pass."
    )

    class Meta:
        indexes = [
            models.Index(fields=["content_hash"], name="revisions_by_content"),
            models.Index(
                fields=["state", "queued_at"],
                condition=~models.Q(state=State.CURRENT),
                name="revisions_unfinished",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["document"],
                condition=models.Q(state=State.CURRENT),
                name="one_current_revision",
            ),
            models.UniqueConstraint(
                fields=["document"],
                condition=~models.Q(state=State.CURRENT),
                name="one_next_revision",
            ),
            models.CheckConstraint(
                condition=models.Q(claim=None, lease_until=None)
                | models.Q(claim__isnull=False, lease_until__isnull=False, state=State.WAITING),
                name="claims_are_leased",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.file_name} ({self.state})"


class Chunk(models.Model):
    """A passage of a document's current revision."""

    document = models.ForeignKey(
        Document, on_delete=models.CASCADE, related_name="chunks", db_index=False
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True, db_default="", default="", help_text="Its heading path.")
    text = models.TextField()
    embedding = EmbeddingField()
    embedder = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="one_chunk_set")
        ]

    def __str__(self) -> str:
        return f"{self.document_id} #{self.position}"

    @property
    def with_heading(self) -> str:
        return f"{self.heading}\n{self.text}" if self.heading else self.text


class Erasure(models.Model):
    """A stored file whose revision is gone. The row stays until the file is gone too."""

    name = models.CharField(primary_key=True, max_length=100)

    def __str__(self) -> str:
        return self.name


class Library(models.Model):
    """Documents that staff keep for many readers. Write it through `libraries.services`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(
        max_length=LONGEST_LIBRARY_NAME, help_text="Readers see it beside each citation."
    )
    holder = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        on_delete=models.CASCADE,
        editable=False,
        related_name="held_library",
        help_text="An account that nobody can use, whose vault holds the documents.",
    )
    is_for_everyone = models.BooleanField(
        "every signed-in user", default=False, help_text="A site's visitors are not among them."
    )
    groups = models.ManyToManyField("auth.Group", blank=True, related_name="libraries")
    services = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="+",
        help_text="Every end user of these service accounts.",
    )
    sites = models.ManyToManyField(
        "accounts.Site",
        blank=True,
        related_name="libraries",
        help_text="Their visitors are anonymous, so this makes the library public.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "libraries"
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="one_library_per_name",
                violation_error_message="A library has this name already.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class DeletedLibraryDocument(models.Model):
    """Its words may still stand in readers' answers. The row stays until they are erased."""

    id = models.UUIDField(primary_key=True)
    deleted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.id)

import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce, Lower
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


class Lane(models.TextChoices):
    """Where a revision waits for its next turn. See `indexing.lanes`."""

    SHORT = "short"
    LONG = "long"


class Stage(models.TextChoices):
    BUILDING = "building"
    LIVE = "live"
    DISCARDED = "discarded"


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
    text = models.TextField(blank=True, help_text="As extracted, unless an edition has it.")
    claim = models.UUIDField(null=True, blank=True, help_text="Held by the job that indexes it.")
    lease_until = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempts_forgiven = models.PositiveSmallIntegerField(
        db_default=0, default=0, help_text="Those after which it still got further."
    )
    lane = models.CharField(
        max_length=16,
        choices=Lane,
        blank=True,
        db_default="",
        default="",
        help_text="Blank while a task of its own is queued for it.",
    )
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


class Edition(models.Model):
    """A long text, indexed in slices. What is made from it is out of sight unless it is live."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="editions")
    revision = models.ForeignKey(Revision, null=True, on_delete=models.SET_NULL, related_name="+")
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.BUILDING)
    embedder = models.CharField(max_length=200)
    own_title = models.TextField(blank=True, help_text="What the text calls itself.")
    file_type = models.CharField(max_length=16)
    warnings = models.JSONField(default=list, blank=True)
    slice_count = models.PositiveIntegerField(default=0, help_text="0 until all are stored.")
    slices_done = models.PositiveIntegerField(default=0)
    chunk_count = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["stage"], condition=~models.Q(stage=Stage.LIVE), name="editions_hidden"
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["document"], condition=models.Q(stage=Stage.LIVE), name="one_live_edition"
            )
        ]

    def __str__(self) -> str:
        return f"{self.document_id} ({self.stage})"


class Slice(models.Model):
    """A second or two of an edition's work. The slices' texts, end to end, are the document's."""

    edition = models.ForeignKey(
        Edition, on_delete=models.CASCADE, related_name="slices", db_index=False
    )
    number = models.PositiveIntegerField()
    text = models.TextField()
    blocks = models.JSONField(default=list, help_text="Emptied once they have become chunks.")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["edition", "number"], name="one_slice_set")]

    def __str__(self) -> str:
        return f"Slice {self.number}"


def in_use(table: str) -> str:
    """The condition that plain SQL must put on chunks, and on any rows that have an edition."""
    hidden = "SELECT id FROM vault_edition WHERE stage <> 'live'"
    return f"({table}.edition_id IS NULL OR {table}.edition_id NOT IN ({hidden}))"


class ChunksInUse(models.Manager["Chunk"]):
    def get_queryset(self) -> models.QuerySet["Chunk"]:
        return super().get_queryset().exclude(edition__in=Edition.objects.exclude(stage=Stage.LIVE))


class Chunk(models.Model):
    """A passage of a document's current revision. Only `stored` has those of hidden editions."""

    document = models.ForeignKey(
        Document, on_delete=models.CASCADE, related_name="chunks", db_index=False
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    edition = models.ForeignKey(
        Edition, null=True, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True, db_default="", default="", help_text="Its heading path.")
    text = models.TextField()
    embedding = EmbeddingField()
    embedder = models.CharField(max_length=200)

    objects = ChunksInUse()
    stored = models.Manager["Chunk"]()

    class Meta:
        indexes = [
            models.Index(
                fields=["edition", "position"],
                condition=models.Q(edition__isnull=False),
                name="chunks_of_editions",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                "document",
                "position",
                Coalesce("edition", 0, output_field=models.BigIntegerField()),
                name="one_chunk_set",
            )
        ]

    def __str__(self) -> str:
        return f"{self.document_id} #{self.position}"

    @property
    def with_heading(self) -> str:
        return f"{self.heading}\n{self.text}" if self.heading else self.text


class Arrival(models.Model):
    """A file that is being stored, and has no revision yet. See `arrivals`."""

    name = models.CharField(primary_key=True, max_length=100)
    lease_until = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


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

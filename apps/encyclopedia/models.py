import uuid
from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Func, Q, Value
from django.utils import timezone

from apps.answercache.citing.selectors import load
from apps.core.modes import Mode
from apps.core.vectors import EmbeddingField
from apps.encyclopedia.articles import LONGEST_DOMAIN, Article

_CITES_A_VAULT = Func(
    F("citations"),
    Value('$[*] ? (!(@.library > ""))'),
    function="jsonb_path_exists",
    output_field=models.BooleanField(),
)


class Status(models.TextChoices):
    DRAFT = "draft"
    CANONICAL = "canonical"
    RETIRED = "retired"


class Content(models.Model):
    """What an entry says, which is also what each of its revisions keeps."""

    domain = models.CharField(max_length=LONGEST_DOMAIN, blank=True)
    question = models.TextField()
    answer = models.TextField()
    references = models.JSONField(default=list, blank=True)
    passage_ids = ArrayField(models.BigIntegerField(), default=list, db_default=[], editable=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.DRAFT)
    is_shared = models.BooleanField("shared", default=False)
    integrity = models.FloatField(null=True, blank=True, help_text="Empty if staff wrote the text.")
    integrity_parts = models.JSONField(default=dict, blank=True)

    class Meta:
        abstract = True

    @property
    def article(self) -> Article:
        return Article(self.question, self.answer, self.domain, tuple(self.references))


class Entry(Content):
    """The answer on one topic: a user's own draft, or, with no owner, the staff's."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    question_hash = models.CharField(max_length=64, editable=False)
    embedding = EmbeddingField(null=True, editable=False)
    embedder = models.CharField(max_length=200, blank=True, editable=False)
    version = models.PositiveIntegerField(default=1)
    mode = models.CharField(
        max_length=16,
        choices=Mode,
        default=Mode.CONTEMPLATE,
        help_text="The deepest mode that it serves while it is a draft.",
    )
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    # Users' drafts only.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.CASCADE, related_name="+"
    )
    cache_entry = models.OneToOneField(
        "answercache.AnswerCache",
        null=True,
        editable=False,
        on_delete=models.CASCADE,
        related_name="+",
        help_text="The draft stands for as long as this does.",
    )
    is_private = models.BooleanField(
        default=False, help_text="Made from its owner's vault, profile or history."
    )
    is_offered = models.BooleanField("offered for review", default=False)
    fingerprint = models.TextField(blank=True, editable=False)
    citations = models.JSONField(default=list, blank=True, editable=False)
    source_documents = models.ManyToManyField("vault.Document", related_name="+", editable=False)
    library_sources = models.JSONField(null=True, editable=False, help_text="See `LibrarySources`.")
    searched_vault = models.BooleanField(default=False, editable=False)
    # Only format 1 wrote this. The cache entry's is the one in force.
    cleared_override = models.BigIntegerField(default=0, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "encyclopedia entry"
        verbose_name_plural = "encyclopedia entries"
        default_permissions = ("add", "change", "view")
        indexes = [
            models.Index(fields=["question_hash", "domain"], name="entries_by_topic"),
            GinIndex(
                fields=["library_sources"],
                condition=Q(library_sources__isnull=False),
                name="drafts_by_library_document",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["domain", "question_hash"],
                condition=Q(owner=None) & ~Q(status=Status.RETIRED),
                name="one_staff_entry_per_topic",
            ),
            models.UniqueConstraint(
                fields=["owner", "question_hash", "domain", "fingerprint", "mode"],
                condition=Q(owner__isnull=False, status=Status.DRAFT),
                name="one_own_draft_per_key",
            ),
            models.CheckConstraint(
                condition=Q(is_private=False) | Q(owner__isnull=False, is_offered=False),
                name="private_drafts_stay_with_their_owner",
            ),
            models.CheckConstraint(
                condition=Q(is_private=True)
                | Q(citations=[])
                | Q(~Q(_CITES_A_VAULT), owner__isnull=False, library_sources__isnull=False),
                name="cited_drafts_are_private",
            ),
            models.CheckConstraint(
                condition=Q(owner=None) | Q(is_shared=False, expires_at__isnull=False),
                name="own_drafts_are_unshared_and_expire",
            ),
            models.CheckConstraint(
                condition=Q(status=Status.DRAFT)
                | Q(status=Status.CANONICAL, is_shared=True)
                | Q(status=Status.RETIRED, is_shared=False),
                name="status_decides_who_is_served",
            ),
        ]

    def __str__(self) -> str:
        return "A user's private draft" if self.is_private else self.question[:100]

    @property
    def slug(self) -> str:
        return self.article.slug

    @property
    def shown_citations(self) -> list[dict[str, Any]]:
        """A draft's own, or the passages that an entry of the staff's cites."""
        cited = (passage for passage in load(self.passage_ids) if passage.document)
        return self.citations or [passage.as_citation() for passage in cited]


class Revision(Content):
    """A staff entry as one change left it. Users' drafts are replaced, and keep no history."""

    entry = models.ForeignKey(Entry, on_delete=models.CASCADE, related_name="history")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    note = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["entry", "number"], name="one_revision_per_number")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Report(models.Model):
    """A user, or with none the judge, called a shared entry wrong. It is hidden from that user."""

    entry = models.ForeignKey(Entry, on_delete=models.CASCADE, related_name="reports")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+"
    )
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["entry", "user"],
                condition=Q(resolved_at=None),
                name="one_open_report_per_user",
            ),
            models.UniqueConstraint(
                fields=["entry"],
                condition=Q(resolved_at=None, user=None),
                name="one_open_report_by_the_judge",
            ),
        ]

    def __str__(self) -> str:
        return f"Report of {self.created_at:%Y-%m-%d}"

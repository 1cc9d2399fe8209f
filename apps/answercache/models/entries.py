"""Cached answers, and the wordings that lead to them."""

import uuid
from typing import Any, ClassVar, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.core.modes import Mode
from apps.core.vectors import EmbeddingField, Vector
from apps.language.normalize import question_hash


class AnswerCacheScope(models.TextChoices):
    GLOBAL = "global"
    USER = "user"


class PhrasingKind(models.TextChoices):
    QUESTION = "question", "The entry's own question"
    STAFF = "staff", "Staff phrasing"
    COUNTER = "counter", "Counter-example"
    GENERATED = "generated", "Model-written phrasing"
    GENERATED_COUNTER = "gen_counter", "Model-written counter-example"
    ALIAS = "alias", "Approved by the judge, or chosen, for one user"
    NEAR_MISS = "near_miss", "Near miss, not judged"
    SUGGESTION = "suggestion", "Near miss that the judge approved or its user chose"
    DISMISSED = "dismissed", "Suggestion that staff turned down"


class AnswerCache(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    scope = models.CharField(max_length=8, choices=AnswerCacheScope)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        null=True,
        blank=True,
        on_delete=models.CASCADE,
        related_name="cached_answers",
    )

    question_hash = models.CharField(max_length=64, editable=False)
    question_text = models.TextField("question")
    answer_text = models.TextField("answer", blank=True)

    confidence_score = models.FloatField(default=1.0, help_text="The base that decay starts from.")
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(default=timezone.now)
    last_validated_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)

    is_valid = models.BooleanField(default=True)
    invalidated_at = models.DateTimeField(null=True, blank=True)
    invalidation_reason = models.CharField(max_length=200, blank=True)

    source_documents = models.ManyToManyField("vault.Document", blank=True, related_name="+")
    source_conversation_id = models.UUIDField(null=True, blank=True)

    # None of these is indexed, so counting a hit never touches an index.
    hit_count = models.PositiveBigIntegerField(default=0)
    last_hit_at = models.DateTimeField(null=True, blank=True)
    acceptance_rate = models.FloatField(null=True, blank=True)
    vote_count = models.PositiveIntegerField(default=0)
    accepted_count = models.PositiveIntegerField(default=0)

    # Users' entries only.
    mode = models.CharField(max_length=16, choices=Mode, blank=True)
    fingerprint = models.TextField(blank=True)
    citations = models.JSONField(default=list, blank=True)
    searched_vault = models.BooleanField(default=False)
    found_nothing = models.BooleanField(default=False)
    vault_version = models.BigIntegerField(
        null=True, blank=True, help_text="Set on an answer about the whole vault, as it then stood."
    )
    quoted = models.BooleanField(default=False, help_text="Made of quotes, with no model.")
    uncited = models.BooleanField(default=False, help_text="It had sources and cited none.")
    needs_review = models.BooleanField(default=False)
    tokens = models.PositiveIntegerField(default=0, help_text="What computing the answer cost.")
    cleared_override = models.BigIntegerField(
        default=0, help_text="The newest override that is known not to concern this entry."
    )
    curated_sources = models.JSONField(
        null=True, blank=True, help_text="A digest of each entry of the staff's that was near it."
    )
    curated_stamp = models.BigIntegerField(
        default=0, db_default=0, help_text="The state of the staff's entries that it holds for."
    )
    library_digest = models.CharField(  # noqa: DJ001 (empty means that none bore on it)
        max_length=32,
        null=True,
        blank=True,
        default="",
        db_default="",
        help_text="Of the library passages that bore on it. Null if no library was asked.",
    )
    library_sources = models.JSONField(null=True, blank=True, help_text="See `LibrarySources`.")

    # Global entries only.
    key = models.CharField(max_length=100, blank=True, db_default="", default="")
    category = models.CharField(max_length=100, blank=True)
    is_pinned = models.BooleanField("pinned", default=False)
    review_on = models.DateField(null=True, blank=True)
    is_awaiting_answer = models.BooleanField("awaiting an answer", default=False)
    seed_key = models.CharField(max_length=100, blank=True, editable=False)
    is_phrased = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="A model has had its one try."
    )
    is_staff_edited = models.BooleanField(default=False, editable=False)
    passage_ids = ArrayField(models.BigIntegerField(), default=list, db_default=[], editable=False)

    class Meta:
        default_permissions = ()
        # The admin shows the global entries alone.
        verbose_name = "FAQ entry"
        verbose_name_plural = "FAQ entries"
        constraints = [
            models.CheckConstraint(
                condition=Q(scope="global", user=None) | Q(scope="user", user__isnull=False),
                name="only_user_entries_have_an_owner",
            ),
            models.CheckConstraint(
                condition=Q(scope="user") | Q(expires_at=None),
                name="global_entries_never_expire",
            ),
            models.CheckConstraint(
                condition=Q(is_valid=False) | Q(is_awaiting_answer=True) | ~Q(answer_text=""),
                name="served_entries_have_an_answer",
            ),
            models.UniqueConstraint(
                fields=["question_hash"],
                condition=Q(scope="global", is_valid=True),
                name="one_global_entry_per_question",
            ),
            models.UniqueConstraint(
                fields=["question_hash", "user", "fingerprint", "mode"],
                condition=Q(scope="user", is_valid=True),
                name="one_user_entry_per_key",
            ),
            models.UniqueConstraint(
                fields=["seed_key"], condition=~Q(seed_key=""), name="one_entry_per_seed_key"
            ),
            models.UniqueConstraint(fields=["key"], condition=~Q(key=""), name="one_entry_per_key"),
        ]
        indexes = [
            models.Index(fields=["category"], condition=Q(scope="global"), name="global_entries"),
            GinIndex(
                fields=["library_sources"],
                condition=Q(library_sources__isnull=False),
                name="answers_by_library_document",
            ),
        ]

    def __str__(self) -> str:
        return self.question_text[:100] if self.is_global else "A user's private answer"

    @property
    def is_global(self) -> bool:
        return self.scope == AnswerCacheScope.GLOBAL

    @property
    def question_embedding(self) -> Vector | None:
        questions = self.phrasings.filter(kind=PhrasingKind.QUESTION)
        return questions.values_list("embedding", flat=True).first()


class FaqManager(models.Manager["FaqEntry"]):
    def get_queryset(self) -> models.QuerySet["FaqEntry"]:
        return super().get_queryset().filter(scope=AnswerCacheScope.GLOBAL)

    def served(self) -> models.QuerySet["FaqEntry"]:
        return self.filter(is_valid=True, is_awaiting_answer=False)


class FaqEntry(AnswerCache):
    """The global entries alone. Curators hold permissions on this, never on `AnswerCache`."""

    objects: ClassVar[FaqManager] = FaqManager()

    class Meta:
        proxy = True
        verbose_name = "FAQ entry"
        verbose_name_plural = "FAQ entries"


class Phrasing(models.Model):
    """One wording and its vector. Staff's wordings have no user; any other is its user's."""

    entry = models.ForeignKey(AnswerCache, on_delete=models.CASCADE, related_name="phrasings")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        null=True,
        blank=True,
        on_delete=models.CASCADE,
        related_name="+",
        db_index=False,
    )
    kind = models.CharField(max_length=12, choices=PhrasingKind)
    text = models.TextField()
    question_hash = models.CharField(max_length=64, editable=False)
    embedding = EmbeddingField(null=True, editable=False)
    embedder = models.CharField(max_length=200, blank=True, editable=False)
    similarity = models.FloatField(default=1.0, help_text="To the wording that it matched.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="question")
                | Q(kind__in=["staff", "counter", "generated", "gen_counter"], user=None)
                | Q(kind__in=["alias", "near_miss", "suggestion", "dismissed"], user__isnull=False),
                name="users_wordings_have_an_owner",
            ),
            models.UniqueConstraint(
                fields=["entry"], condition=Q(kind="question"), name="one_question_per_entry"
            ),
            models.UniqueConstraint(
                fields=["question_hash", "entry"],
                condition=Q(user=None),
                name="one_staff_wording_per_entry",
            ),
            # Also the B-tree behind a user's exact lookup and their vector scan.
            models.UniqueConstraint(
                fields=["user", "question_hash", "kind", "entry"], name="one_user_wording_per_entry"
            ),
        ]
        indexes = [
            models.Index(
                fields=["created_at"],
                condition=Q(kind__in=["near_miss", "suggestion"]),
                name="suggested_wordings",
            ),
            models.Index(fields=["question_hash"], condition=Q(kind="alias"), name="aliases"),
        ]

    def __str__(self) -> str:
        return "A user's wording" if self.user_id else self.text[:100]

    @classmethod
    def of(cls, text: str, vector: Vector | None, embedder_id: str, **fields: Any) -> Self:
        """An unsaved row. A vector may be missing; refitting or re-embedding fills it in."""
        return cls(
            text=text,
            question_hash=question_hash(text),
            embedding=vector,
            embedder="" if vector is None else embedder_id,
            **fields,
        )

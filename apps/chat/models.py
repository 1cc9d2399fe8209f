import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from apps.answercache.types import Tier
from apps.core.modes import Mode
from apps.core.vectors import EmbeddingField


class KnowledgeSource(models.TextChoices):
    CACHE = "cache"
    REASONING = "reasoning"
    VAULT = "vault"
    HYBRID = "hybrid"


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        on_delete=models.CASCADE,
        related_name="conversations",
        db_index=False,
    )
    title = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "-created_at"])]

    def __str__(self) -> str:
        return str(self.id)


class Turn(models.Model):
    """One message and its answer. Its id is the answer's id in the API."""

    class Status(models.TextChoices):
        UNANSWERED = "unanswered"
        ANSWERED = "answered"
        FAILED = "failed"
        STOPPED = "stopped"

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        WRONG = "wrong"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, on_delete=models.CASCADE, related_name="turns")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    message = models.TextField(help_text="As the user wrote it.")
    question = models.TextField(help_text="What it asks: a follow-up rewritten, a yes resolved.")
    is_follow_up = models.BooleanField(default=False)
    mode = models.CharField(max_length=16, choices=Mode)
    domain = models.CharField(max_length=100, blank=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.UNANSWERED)
    answer = models.TextField(blank=True)
    error = models.JSONField(null=True)
    citations = models.JSONField(default=list)
    suggestions = models.JSONField(default=list, db_default=[])
    metadata = models.JSONField(default=dict)
    trace = models.JSONField(default=list)
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)
    objection = models.TextField(blank=True, help_text="The comment that came with “wrong”.")
    was_similar = models.BooleanField(default=False, help_text="Served for another wording.")
    unchecked = models.JSONField(null=True, help_text="What the verifier has yet to read of it.")

    sources = models.ManyToManyField("vault.Document", related_name="+")
    vault_scope = ArrayField(
        models.UUIDField(), null=True, help_text="The documents that were chosen or consented to."
    )
    library_sources = models.JSONField(null=True, help_text="See `LibrarySources`.")
    is_stale = models.BooleanField(default=False, help_text="A source changed or was deleted.")

    # Plain values: a turn outlives the offer and the entries that it came from or went into.
    offer_id = models.UUIDField(null=True)
    accepted_offer_id = models.UUIDField(
        null=True, help_text="The one that its message said yes to."
    )
    cache_entry_id = models.UUIDField(null=True)
    encyclopedia_entry_id = models.UUIDField(null=True)

    digest = models.CharField(max_length=32, help_text="Finds the turn in a client's transcript.")
    replay_key = models.CharField(max_length=64, blank=True)
    request_digest = models.CharField(max_length=64, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["user", "digest", "-created_at"]),
            models.Index(
                fields=["offer_id"], condition=~models.Q(offer_id=None), name="turn_of_offer"
            ),
            models.Index(
                fields=["created_at"],
                condition=models.Q(unchecked__isnull=False),
                name="unchecked_turns",
            ),
            GinIndex(
                fields=["library_sources"],
                condition=models.Q(library_sources__isnull=False),
                name="turns_by_library_document",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "replay_key"],
                condition=~models.Q(replay_key=""),
                name="one_turn_per_replay_key",
            )
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def is_said(self) -> bool:
        """It has an answer, or the words of one up to where the user stopped it."""
        is_begun = self.status == self.Status.STOPPED and self.answer != ""
        return is_begun or self.status == self.Status.ANSWERED

    def cited_documents(self, *, in_libraries: bool = False) -> list[uuid.UUID]:
        """The user's own, or else the libraries'."""
        cited = (each for each in self.citations if bool(each.get("library")) == in_libraries)
        return list(dict.fromkeys(uuid.UUID(each["document_id"]) for each in cited))

    @property
    def read_vault(self) -> bool:
        """Now, or when its cached answer was made."""
        return bool(
            self.cited_documents() or self.metadata["vault_awareness"]["documents_searched"]
        )


class LookupLog(models.Model):
    """One row a request, for the dashboard and the candidates queue. It never holds an answer."""

    class Ending(models.TextChoices):
        FAILED = "failed"
        STOPPED = "stopped"

    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    conversation_id = models.UUIDField(null=True)
    answer_id = models.UUIDField(null=True, help_text="Empty for `cache/lookup`.")
    mode = models.CharField(max_length=16, choices=Mode)
    tier = models.CharField(max_length=16, choices=Tier)
    is_curated = models.BooleanField(default=False, help_text="A global or canonical entry won.")
    question_hash = models.CharField(max_length=64)
    question = models.TextField(
        blank=True, help_text="Only of general, standalone questions that no curated entry answers."
    )
    seconds = models.FloatField()
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    fast_input_tokens = models.PositiveIntegerField(default=0, help_text="Part of the input.")
    fast_output_tokens = models.PositiveIntegerField(default=0, help_text="Part of the output.")
    # The input that the vendor read from its prompt cache, and wrote to it.
    cached_tokens = models.PositiveIntegerField(default=0, db_default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0, db_default=0)
    fast_cached_tokens = models.PositiveIntegerField(default=0, db_default=0)
    fast_cache_write_tokens = models.PositiveIntegerField(default=0, db_default=0)
    model_calls = models.PositiveIntegerField(default=0)
    tokens_saved = models.PositiveIntegerField(default=0)
    searched_vault = models.BooleanField(default=False)
    offered = models.BooleanField(default=False)
    accepted_offer = models.BooleanField(default=False)
    is_later_step = models.BooleanField(
        default=False, db_default=False, help_text="Of a question that has a row already."
    )
    ending = models.CharField(max_length=16, choices=Ending, blank=True, default="", db_default="")

    class Meta:
        indexes = [models.Index(fields=["user", "question_hash"])]

    def __str__(self) -> str:
        return f"{self.tier} at {self.created_at}"


class KnowledgeNote(models.Model):
    """The global knowledge index. Write it through `knowledge.save_note`."""

    class Kind(models.TextChoices):
        IDENTITY = "identity", "Identity (in every prompt)"
        FRAMEWORK = "framework", "Framework (when relevant)"
        NOTE = "note", "Note (when relevant)"

    title = models.CharField(max_length=200)
    body = models.TextField(max_length=8000)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.NOTE)
    is_active = models.BooleanField(default=True)
    embedding = EmbeddingField(null=True, editable=False)
    embedder = models.CharField(max_length=200, blank=True, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.title

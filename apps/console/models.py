"""What the console works out from the lookup log, ahead of being asked."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.core.vectors import EmbeddingField
from apps.providers.query import Query


class LookupTally(models.Model):
    """Sums over alike lookups. They hold no user or text, so they outlive the log."""

    class Span(models.TextChoices):
        HOUR = "hour"
        DAY = "day"

    span = models.CharField(max_length=4, choices=Span)
    start = models.DateTimeField()
    mode = models.CharField(max_length=16)
    tier = models.CharField(max_length=16, help_text="Or else how an unfinished lookup ended.")
    speed = models.SmallIntegerField(help_text="The latency, as a step on a logarithmic scale.")

    lookups = models.BigIntegerField()
    answers = models.BigIntegerField(help_text="A miss on `cache/lookup` gives no answer.")
    questions = models.BigIntegerField(db_default=0, help_text="Lookups that are no later step.")
    answered_questions = models.BigIntegerField(db_default=0)
    repeats = models.BigIntegerField(help_text="The same user had asked the same question.")
    seconds = models.FloatField()
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    fast_input_tokens = models.BigIntegerField()
    fast_output_tokens = models.BigIntegerField()
    cached_tokens = models.BigIntegerField(db_default=0)
    cache_write_tokens = models.BigIntegerField(db_default=0)
    fast_cached_tokens = models.BigIntegerField(db_default=0)
    fast_cache_write_tokens = models.BigIntegerField(db_default=0)
    tokens_saved = models.BigIntegerField()
    vault_searches = models.BigIntegerField()
    offers = models.BigIntegerField()
    accepted_offers = models.BigIntegerField()

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["span", "start", "mode", "tier", "speed"], name="one_tally_per_kind"
            )
        ]

    def __str__(self) -> str:
        return f"{self.lookups} lookups from {self.start:%Y-%m-%d %H:%M}"


class LogPosition(models.Model):
    """How far a background job has read the lookup log."""

    reader = models.CharField(primary_key=True, max_length=20)
    last_id = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.reader} at {self.last_id}"


class Subject(models.Model):
    """Questions on one topic. The counts are of asks that still have no curated answer."""

    users = models.PositiveIntegerField(default=0, help_text="Zero until there are three.")
    asks = models.PositiveIntegerField(default=0)
    this_week = models.IntegerField(default=0)
    last_week = models.IntegerField(default=0)
    last_asked_at = models.DateTimeField(null=True)
    words = ArrayField(models.TextField(), default=list, help_text="Three users wrote each.")
    dismissed_at = models.DateTimeField(null=True, help_text="Earlier asks do not count.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Subject {self.pk}"


class QuestionGroup(models.Model):
    """One question that no curated entry answers, in all the wordings it was asked in."""

    asks = models.PositiveIntegerField(default=0)
    users = models.PositiveIntegerField(default=0)
    last_asked_at = models.DateTimeField(null=True)
    is_high_stakes = models.BooleanField(default=False)
    is_consistent = models.BooleanField(
        null=True, help_text="Empty until its answers are compared."
    )
    closed_at = models.DateTimeField(null=True, help_text="When staff promoted or dismissed it.")
    subject = models.ForeignKey(
        Subject, null=True, on_delete=models.SET_NULL, related_name="groups"
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Question group {self.pk}"


class AskedWording(models.Model):
    """It belongs to one of its askers, so that closing their account erases it."""

    question_hash = models.CharField(primary_key=True, max_length=64)
    group = models.ForeignKey(QuestionGroup, on_delete=models.CASCADE, related_name="wordings")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    text = models.TextField()
    embedding = EmbeddingField()
    embedder = models.CharField(max_length=200)
    users = models.PositiveIntegerField(default=0)
    is_from_visitor = models.BooleanField(
        db_default=False, default=False, help_text="They are told that staff may read it."
    )
    is_answered = models.BooleanField(db_default=False, default=False)
    checked_version = models.BigIntegerField(
        null=True, help_text="The state of the curated answers that `is_answered` speaks of."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "A user's wording"

    def as_query(self) -> Query:
        return Query(self.text).adopt(self.embedding, self.embedder)

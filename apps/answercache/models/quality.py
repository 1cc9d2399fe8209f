"""Evidence of how good the served answers are, and the matchers' state that follows from it."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.answercache.models.entries import AnswerCache


class Vote(models.Model):
    answer_id = models.UUIDField(primary_key=True)
    entry = models.ForeignKey(
        AnswerCache, null=True, on_delete=models.SET_NULL, related_name="votes"
    )
    article_id = models.UUIDField(null=True, help_text="If the encyclopedia holds the answer.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    is_accepted = models.BooleanField()
    is_explicit = models.BooleanField()
    is_correction = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Accepted" if self.is_accepted else "Not accepted"


class Flag(models.Model):
    """A complaint about a global entry: a user's, or the judge's when there is no user."""

    entry = models.ForeignKey(AnswerCache, on_delete=models.CASCADE, related_name="flags")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.CASCADE, related_name="+"
    )
    question = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    hides_entry = models.BooleanField(
        default=False, help_text="From this user, until staff next edit the entry."
    )
    created_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["entry", "user"],
                condition=Q(resolved_at=None, user__isnull=False),
                name="one_open_flag_per_user",
            ),
            models.UniqueConstraint(
                fields=["entry"],
                condition=Q(resolved_at=None, user=None),
                name="one_open_flag_by_the_judge",
            ),
        ]

    def __str__(self) -> str:
        return f"Flag {self.pk}"


class Rejection(models.Model):
    """The digest of a text that this user called wrong."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    digest = models.CharField(max_length=32)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["user", "digest"], name="one_rejection_per_text")
        ]

    def __str__(self) -> str:
        return f"Rejection {self.pk}"


class AuditSource(models.TextChoices):
    SAMPLE = "sample", "Drawn at random and judged"
    FEEDBACK = "feedback", "Reported by the user"


class Audit(models.Model):
    """A second look at a served similar match. The question is kept only until it is judged."""

    entry = models.ForeignKey(AnswerCache, null=True, on_delete=models.SET_NULL, related_name="+")
    article = models.JSONField(
        null=True, help_text="In place of an entry: the id, question and answer that were served."
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    source = models.CharField(max_length=8, choices=AuditSource)
    question = models.TextField(blank=True)
    is_wrong = models.BooleanField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(is_wrong=None) | Q(question=""), name="judged_audits_hold_no_text"
            )
        ]

    def __str__(self) -> str:
        return f"Audit {self.pk}"


class JudgedMatch(models.Model):
    """The judge's verdict on a match that one step less strictness would have served."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    applies = models.BooleanField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Applied" if self.applies else "Did not apply"


class SimilarHitTally(models.Model):
    hour = models.DateTimeField(primary_key=True)
    served = models.PositiveBigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.served} from {self.hour:%Y-%m-%d %H:%M}"


class StrictnessChange(models.Model):
    """The newest row is in force for both matchers; with none, strictness is zero."""

    strictness = models.FloatField()
    wrong_hit_rate = models.FloatField(null=True)
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Strictness {self.strictness}"


class FaqFit(models.Model):
    """The fitted FAQ matcher. It lives here so that every process and machine has the same."""

    embedder = models.CharField(primary_key=True, max_length=200)
    data = models.BinaryField()
    error_budget = models.FloatField()
    wordings = models.JSONField(help_text="A digest of each entry's wordings, as fitted.")
    answers = models.JSONField(default=dict, help_text="A digest of each entry's answer.")
    faq_version = models.BigIntegerField(null=True, help_text="When it was last up to date.")
    fitted_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"FAQ matcher for {self.embedder}"

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models


class User(AbstractUser):
    profile_summary = models.TextField(
        blank=True, help_text="What the assistant should know about this user."
    )
    service = models.ForeignKey(
        "self",
        null=True,
        blank=True,
        on_delete=models.CASCADE,
        related_name="external_users",
        help_text="The account whose service key acts for this user.",
    )
    external_id = models.CharField(max_length=255, blank=True)
    issuer = models.CharField(
        max_length=255,
        blank=True,
        default="",
        db_default="",
        help_text="The identity provider that knows this user by the external id.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["service", "external_id"],
                condition=models.Q(service__isnull=False),
                name="one_user_per_external_id",
            ),
            models.CheckConstraint(
                condition=models.Q(service=None) | models.Q(is_staff=False, is_superuser=False),
                name="external_users_are_not_staff",
                violation_error_message="A service's user cannot be staff.",
            ),
            models.UniqueConstraint(
                fields=["issuer", "external_id"],
                condition=~models.Q(issuer=""),
                name="one_user_per_subject",
            ),
            models.CheckConstraint(
                condition=models.Q(issuer="") | models.Q(is_staff=False, is_superuser=False),
                name="provider_users_are_not_staff",
            ),
        ]

    def clean(self) -> None:
        super().clean()
        # A form skips the constraint, since `issuer` is not among its fields.
        if self.issuer and (self.is_staff or self.is_superuser):
            raise ValidationError("An identity provider's user cannot be staff.")


class ApiKey(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    is_service = models.BooleanField(
        default=False, help_text="Acts for the end users that each request names."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.prefix}…"


class Token(models.Model):
    """Acts as one of a service's users until it expires, or the key that made it is revoked."""

    key = models.ForeignKey(ApiKey, on_delete=models.CASCADE, related_name="tokens")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Token {self.pk}"

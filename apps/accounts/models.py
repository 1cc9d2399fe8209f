import uuid

from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Lower

from apps.core.modes import Mode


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
    is_visitor = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Anonymous, on a site. Anyone can be any number of them.",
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
            models.CheckConstraint(
                condition=models.Q(is_visitor=False) | models.Q(is_staff=False, is_superuser=False),
                name="visitors_are_not_staff",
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
    request_digest = models.CharField(
        max_length=64,
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="Of the console's form that asked for it.",
    )

    class Meta:
        verbose_name = "API key"
        constraints = [
            models.UniqueConstraint(
                fields=["request_digest"],
                condition=~models.Q(request_digest=""),
                name="one_key_per_request",
            )
        ]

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


def usual_modes() -> list[str]:
    return [Mode.THOUGHTFUL.value]


class Site(models.Model):
    """Pages that carry the chat widget. Write it through `apps.widget.sites`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=60, help_text="The title of the chat.")
    is_active = models.BooleanField(
        "switched on", default=True, help_text="Switching it off ends its visitors' conversations."
    )
    origins = ArrayField(models.CharField(max_length=300))
    greeting = models.TextField(max_length=500, default="Hello! How can we help?")
    starters = ArrayField(models.CharField(max_length=120), default=list, blank=True)
    colour = models.CharField(
        max_length=7,
        default="#0f6b6b",
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Give a colour such as #0f6b6b.")],
    )
    contact_link = models.CharField(
        max_length=500,
        blank=True,
        help_text="Offered when nothing answers: an https://, mailto: or tel: link.",
    )
    modes = ArrayField(models.CharField(max_length=16, choices=Mode), default=usual_modes)
    visitor_limit = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(1)], help_text="Questions an hour by one visitor."
    )
    address_limit = models.PositiveIntegerField(
        default=120,
        validators=[MinValueValidator(1)],
        help_text="Questions an hour from one network address, and so new visitors too.",
    )
    daily_limit = models.PositiveIntegerField(
        default=1000,
        help_text="Questions a day that need a model or a library. Past it, the FAQ still answers.",
    )
    keep_days = models.PositiveIntegerField(
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text="A visitor is erased this many days after their last question.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="one_site_per_name",
                violation_error_message="A site has this name already.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Visit(models.Model):
    """Someone who has asked on a site, and so reads its libraries: a visitor, or any user."""

    site = models.ForeignKey(Site, on_delete=models.CASCADE, related_name="visits")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="visits", db_index=False)
    digest = models.CharField(max_length=64, blank=True, help_text="Of a visitor's token.")
    last_asked_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["user", "site"], name="one_visit_per_user"),
            models.UniqueConstraint(
                fields=["digest"], condition=~models.Q(digest=""), name="one_visit_per_token"
            ),
        ]

    def __str__(self) -> str:
        return f"Visit {self.pk}"

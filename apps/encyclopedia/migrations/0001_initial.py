import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import apps.core.vectors


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("vault", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("domain", models.CharField(blank=True, max_length=100)),
                ("question", models.TextField()),
                ("answer", models.TextField()),
                ("references", models.JSONField(blank=True, default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("canonical", "Canonical"),
                            ("retired", "Retired"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                (
                    "is_shared",
                    models.BooleanField(default=False, verbose_name="served to everyone"),
                ),
                (
                    "integrity",
                    models.FloatField(
                        blank=True, help_text="Empty if staff wrote the text.", null=True
                    ),
                ),
                ("integrity_parts", models.JSONField(blank=True, default=dict)),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("question_hash", models.CharField(editable=False, max_length=64)),
                ("embedding", apps.core.vectors.EmbeddingField(editable=False, null=True)),
                ("embedder", models.CharField(blank=True, editable=False, max_length=200)),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("quick", "Quick"),
                            ("thoughtful", "Thoughtful"),
                            ("contemplate", "Contemplate"),
                            ("council", "Council"),
                        ],
                        default="contemplate",
                        help_text="The deepest mode that it serves while it is a draft.",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "is_private",
                    models.BooleanField(
                        default=False, help_text="Made from its owner's vault, profile or history."
                    ),
                ),
                (
                    "is_offered",
                    models.BooleanField(default=False, verbose_name="offered for review"),
                ),
                ("fingerprint", models.TextField(blank=True, editable=False)),
                ("citations", models.JSONField(blank=True, default=list, editable=False)),
                ("searched_vault", models.BooleanField(default=False, editable=False)),
                ("cleared_override", models.BigIntegerField(default=0, editable=False)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source_documents",
                    models.ManyToManyField(editable=False, related_name="+", to="vault.document"),
                ),
            ],
            options={
                "verbose_name": "encyclopedia entry",
                "verbose_name_plural": "encyclopedia entries",
                "default_permissions": ("add", "change", "view"),
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="encyclopedia.entry",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("domain", models.CharField(blank=True, max_length=100)),
                ("question", models.TextField()),
                ("answer", models.TextField()),
                ("references", models.JSONField(blank=True, default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("canonical", "Canonical"),
                            ("retired", "Retired"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                (
                    "is_shared",
                    models.BooleanField(default=False, verbose_name="served to everyone"),
                ),
                (
                    "integrity",
                    models.FloatField(
                        blank=True, help_text="Empty if staff wrote the text.", null=True
                    ),
                ),
                ("integrity_parts", models.JSONField(blank=True, default=dict)),
                ("number", models.PositiveIntegerField()),
                ("note", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="encyclopedia.entry",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["question_hash", "domain"], name="entries_by_topic"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None), models.Q(("status", "retired"), _negated=True)),
                fields=("domain", "question_hash"),
                name="one_staff_entry_per_topic",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner__isnull", False), ("status", "draft")),
                fields=("owner", "question_hash", "domain", "fingerprint", "mode"),
                name="one_own_draft_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("is_private", False),
                    models.Q(("is_offered", False), ("owner__isnull", False)),
                    _connector="OR",
                ),
                name="private_drafts_stay_with_their_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_private", True), ("citations", []), _connector="OR"),
                name="cited_drafts_are_private",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("owner", None),
                    models.Q(("expires_at__isnull", False), ("is_shared", False)),
                    _connector="OR",
                ),
                name="own_drafts_are_unshared_and_expire",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status", "draft"),
                    models.Q(("is_shared", True), ("status", "canonical")),
                    models.Q(("is_shared", False), ("status", "retired")),
                    _connector="OR",
                ),
                name="status_decides_who_is_served",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None)),
                fields=("entry", "user"),
                name="one_open_report_per_user",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                fields=("entry", "number"), name="one_revision_per_number"
            ),
        ),
    ]

import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import apps.core.vectors


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(max_length=300)),
                ("file_name", models.CharField(max_length=300)),
                ("file_type", models.CharField(max_length=16)),
                (
                    "source_path",
                    models.TextField(blank=True, help_text="Where `ingest` found the file."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("processing", "Processing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("warnings", models.JSONField(blank=True, default=list)),
                (
                    "searchable",
                    models.BooleanField(
                        default=False, help_text="It has chunks, and no replacement is waiting."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField(null=True)),
                ("text", models.TextField()),
                ("embedding", apps.core.vectors.EmbeddingField()),
                ("embedder", models.CharField(max_length=200)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="vault.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("current", "Current"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("title", models.CharField(max_length=300)),
                ("file_name", models.CharField(max_length=300)),
                ("file", models.FileField(upload_to="")),
                ("size", models.PositiveBigIntegerField()),
                ("content_hash", models.CharField(max_length=64)),
                ("text", models.TextField(blank=True, help_text="As extracted.")),
                (
                    "claim",
                    models.UUIDField(
                        blank=True, help_text="Held by the job that indexes it.", null=True
                    ),
                ),
                ("lease_until", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("queued_at", models.DateTimeField()),
                (
                    "retry_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="Set when it failed for a reason that may pass.",
                        null=True,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="vault.document",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["user", "-created_at"], name="documents_newest_first"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("status__in", ["pending", "processing"])),
                fields=["user"],
                name="documents_being_indexed",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("searchable", False)),
                fields=["user"],
                name="documents_unsearchable",
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("searchable", False), ("status__in", ["ready", "failed"]), _connector="OR"
                ),
                name="unsearchable_while_indexing",
            ),
        ),
        migrations.AddConstraint(
            model_name="chunk",
            constraint=models.UniqueConstraint(
                fields=("document", "position"), name="one_chunk_set"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["content_hash"], name="revisions_by_content"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("state", "current"), _negated=True),
                fields=["state", "queued_at"],
                name="revisions_unfinished",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "current")),
                fields=("document",),
                name="one_current_revision",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "current"), _negated=True),
                fields=("document",),
                name="one_next_revision",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("claim", None), ("lease_until", None)),
                    models.Q(
                        ("claim__isnull", False),
                        ("lease_until__isnull", False),
                        ("state", "waiting"),
                    ),
                    _connector="OR",
                ),
                name="claims_are_leased",
            ),
        ),
        # Search reads every vector of a user's, so a long row moves its text out of line instead.
        migrations.RunSQL(
            "ALTER TABLE vault_chunk ALTER COLUMN embedding SET STORAGE MAIN",
            migrations.RunSQL.noop,
        ),
    ]

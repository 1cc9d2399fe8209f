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
            name="KnowledgeNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("body", models.TextField(max_length=8000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("identity", "Identity (in every prompt)"),
                            ("framework", "Framework (when relevant)"),
                            ("note", "Note (when relevant)"),
                        ],
                        default="note",
                        max_length=16,
                    ),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("embedding", apps.core.vectors.EmbeddingField(editable=False, null=True)),
                ("embedder", models.CharField(blank=True, editable=False, max_length=200)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LookupLog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("conversation_id", models.UUIDField(null=True)),
                ("answer_id", models.UUIDField(help_text="Empty for `cache/lookup`.", null=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("quick", "Quick"),
                            ("thoughtful", "Thoughtful"),
                            ("contemplate", "Contemplate"),
                            ("council", "Council"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "tier",
                    models.CharField(
                        choices=[
                            ("exact", "Exact"),
                            ("canonical", "Canonical"),
                            ("similar", "Similar"),
                            ("draft", "Draft"),
                            ("computed", "Computed"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "is_curated",
                    models.BooleanField(
                        default=False, help_text="A global or canonical entry won."
                    ),
                ),
                ("question_hash", models.CharField(max_length=64)),
                (
                    "question",
                    models.TextField(
                        blank=True,
                        help_text="Only of general, standalone questions that no curated entry answers.",
                    ),
                ),
                ("seconds", models.FloatField()),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                (
                    "fast_input_tokens",
                    models.PositiveIntegerField(default=0, help_text="Part of the input."),
                ),
                (
                    "fast_output_tokens",
                    models.PositiveIntegerField(default=0, help_text="Part of the output."),
                ),
                ("model_calls", models.PositiveIntegerField(default=0)),
                ("tokens_saved", models.PositiveIntegerField(default=0)),
                ("searched_vault", models.BooleanField(default=False)),
                ("offered", models.BooleanField(default=False)),
                ("accepted_offer", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message", models.TextField(help_text="As the user wrote it.")),
                (
                    "question",
                    models.TextField(
                        help_text="What it asks: a follow-up rewritten, a yes resolved."
                    ),
                ),
                ("is_follow_up", models.BooleanField(default=False)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("quick", "Quick"),
                            ("thoughtful", "Thoughtful"),
                            ("contemplate", "Contemplate"),
                            ("council", "Council"),
                        ],
                        max_length=16,
                    ),
                ),
                ("domain", models.CharField(blank=True, max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unanswered", "Unanswered"),
                            ("answered", "Answered"),
                            ("failed", "Failed"),
                        ],
                        default="unanswered",
                        max_length=16,
                    ),
                ),
                ("answer", models.TextField(blank=True)),
                ("error", models.JSONField(null=True)),
                ("citations", models.JSONField(default=list)),
                ("metadata", models.JSONField(default=dict)),
                ("trace", models.JSONField(default=list)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("accepted", "Accepted"), ("wrong", "Wrong")],
                        max_length=16,
                    ),
                ),
                (
                    "was_similar",
                    models.BooleanField(default=False, help_text="Served for another wording."),
                ),
                (
                    "is_stale",
                    models.BooleanField(
                        default=False, help_text="A source changed or was deleted."
                    ),
                ),
                ("offer_id", models.UUIDField(null=True)),
                ("cache_entry_id", models.UUIDField(null=True)),
                ("encyclopedia_entry_id", models.UUIDField(null=True)),
                (
                    "digest",
                    models.CharField(
                        help_text="Finds the turn in a client's transcript.", max_length=32
                    ),
                ),
                ("replay_key", models.CharField(blank=True, max_length=64)),
                ("request_digest", models.CharField(blank=True, max_length=64)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="chat.conversation",
                    ),
                ),
                ("sources", models.ManyToManyField(related_name="+", to="vault.document")),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                fields=["user", "-created_at"], name="chat_conver_user_id_49b34c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="lookuplog",
            index=models.Index(
                fields=["user", "question_hash"], name="chat_lookup_user_id_faa112_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                fields=["user", "digest", "-created_at"], name="chat_turn_user_id_9338df_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("offer_id", None), _negated=True),
                fields=["offer_id"],
                name="turn_of_offer",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replay_key", ""), _negated=True),
                fields=("user", "replay_key"),
                name="one_turn_per_replay_key",
            ),
        ),
    ]

import uuid

import django.contrib.postgres.fields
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
            name="FaqFit",
            fields=[
                ("embedder", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
                ("error_budget", models.FloatField()),
                (
                    "wordings",
                    models.JSONField(help_text="A digest of each entry's wordings, as fitted."),
                ),
                (
                    "faq_version",
                    models.BigIntegerField(help_text="When it was last up to date.", null=True),
                ),
                ("fitted_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Override",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("question_hash", models.CharField(max_length=64, unique=True)),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                ("embedding", apps.core.vectors.EmbeddingField(null=True)),
                ("embedder", models.CharField(blank=True, max_length=200)),
                ("source", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SimilarHitTally",
            fields=[
                ("hour", models.DateTimeField(primary_key=True, serialize=False)),
                ("served", models.PositiveBigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StrictnessChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("strictness", models.FloatField()),
                ("wrong_hit_rate", models.FloatField(null=True)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="AnswerCache",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        choices=[("global", "Global"), ("user", "User")], max_length=8
                    ),
                ),
                ("question_hash", models.CharField(editable=False, max_length=64)),
                ("question_text", models.TextField(verbose_name="question")),
                ("answer_text", models.TextField(blank=True, verbose_name="answer")),
                (
                    "confidence_score",
                    models.FloatField(default=1.0, help_text="The base that decay starts from."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_validated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("is_valid", models.BooleanField(default=True)),
                ("invalidated_at", models.DateTimeField(blank=True, null=True)),
                ("invalidation_reason", models.CharField(blank=True, max_length=200)),
                ("source_conversation_id", models.UUIDField(blank=True, null=True)),
                ("hit_count", models.PositiveBigIntegerField(default=0)),
                ("last_hit_at", models.DateTimeField(blank=True, null=True)),
                ("acceptance_rate", models.FloatField(blank=True, null=True)),
                ("vote_count", models.PositiveIntegerField(default=0)),
                ("accepted_count", models.PositiveIntegerField(default=0)),
                (
                    "mode",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("quick", "Quick"),
                            ("thoughtful", "Thoughtful"),
                            ("contemplate", "Contemplate"),
                            ("council", "Council"),
                        ],
                        max_length=16,
                    ),
                ),
                ("fingerprint", models.TextField(blank=True)),
                ("citations", models.JSONField(blank=True, default=list)),
                ("searched_vault", models.BooleanField(default=False)),
                ("found_nothing", models.BooleanField(default=False)),
                (
                    "tokens",
                    models.PositiveIntegerField(
                        default=0, help_text="What computing the answer cost."
                    ),
                ),
                (
                    "cleared_override",
                    models.BigIntegerField(
                        default=0,
                        help_text="The newest override that is known not to concern this entry.",
                    ),
                ),
                ("category", models.CharField(blank=True, max_length=100)),
                ("is_pinned", models.BooleanField(default=False, verbose_name="pinned")),
                ("review_on", models.DateField(blank=True, null=True)),
                (
                    "is_awaiting_answer",
                    models.BooleanField(default=False, verbose_name="awaiting an answer"),
                ),
                ("seed_key", models.CharField(blank=True, editable=False, max_length=100)),
                ("is_staff_edited", models.BooleanField(default=False, editable=False)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cached_answers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source_documents",
                    models.ManyToManyField(blank=True, related_name="+", to="vault.document"),
                ),
            ],
            options={
                "verbose_name": "FAQ entry",
                "verbose_name_plural": "FAQ entries",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="FaqEntry",
            fields=[],
            options={
                "verbose_name": "FAQ entry",
                "verbose_name_plural": "FAQ entries",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("answercache.answercache",),
        ),
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("sample", "Drawn at random and judged"),
                            ("feedback", "Reported by the user"),
                        ],
                        max_length=8,
                    ),
                ),
                ("question", models.TextField(blank=True)),
                ("is_wrong", models.BooleanField(null=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="answercache.answercache",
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
            name="CacheInvalidationEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trigger_type",
                    models.CharField(
                        choices=[
                            ("time_decay", "Time Decay"),
                            ("document_change", "Document Change"),
                            ("document_added", "Document Added"),
                            ("document_deleted", "Document Deleted"),
                            ("user_correction", "User Correction"),
                            ("semantic_conflict", "Semantic Conflict"),
                            ("manual", "Manual"),
                        ],
                        max_length=20,
                    ),
                ),
                ("trigger_source", models.CharField(blank=True, max_length=200)),
                ("reason", models.CharField(max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "cache_entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="answercache.answercache",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField(blank=True)),
                ("comment", models.TextField(blank=True)),
                (
                    "hides_entry",
                    models.BooleanField(
                        default=False, help_text="From this user, until staff next edit the entry."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="answercache.answercache",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phrasing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("question", "The entry's own question"),
                            ("staff", "Staff phrasing"),
                            ("counter", "Counter-example"),
                            ("alias", "Approved by the judge for one user"),
                            ("near_miss", "Near miss, not judged"),
                            ("suggestion", "Near miss that the judge approved"),
                            ("dismissed", "Suggestion that staff turned down"),
                        ],
                        max_length=12,
                    ),
                ),
                ("text", models.TextField()),
                ("question_hash", models.CharField(editable=False, max_length=64)),
                ("embedding", apps.core.vectors.EmbeddingField(editable=False, null=True)),
                ("embedder", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "similarity",
                    models.FloatField(default=1.0, help_text="To the wording that it matched."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phrasings",
                        to="answercache.answercache",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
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
                ("content", models.JSONField()),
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
                        related_name="revisions",
                        to="answercache.answercache",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("answer_id", models.UUIDField(primary_key=True, serialize=False)),
                ("is_accepted", models.BooleanField()),
                ("is_explicit", models.BooleanField()),
                ("is_correction", models.BooleanField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="answercache.answercache",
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
        migrations.AddIndex(
            model_name="answercache",
            index=models.Index(
                condition=models.Q(("scope", "global")), fields=["category"], name="global_entries"
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("scope", "global"), ("user", None)),
                    models.Q(("scope", "user"), ("user__isnull", False)),
                    _connector="OR",
                ),
                name="only_user_entries_have_an_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.CheckConstraint(
                condition=models.Q(("scope", "user"), ("expires_at", None), _connector="OR"),
                name="global_entries_never_expire",
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("is_valid", False),
                    ("is_awaiting_answer", True),
                    models.Q(("answer_text", ""), _negated=True),
                    _connector="OR",
                ),
                name="served_entries_have_an_answer",
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_valid", True), ("scope", "global")),
                fields=("question_hash",),
                name="one_global_entry_per_question",
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_valid", True), ("scope", "user")),
                fields=("question_hash", "user", "fingerprint", "mode"),
                name="one_user_entry_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="answercache",
            constraint=models.UniqueConstraint(
                condition=models.Q(("seed_key", ""), _negated=True),
                fields=("seed_key",),
                name="one_entry_per_seed_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="audit",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_wrong", None), ("question", ""), _connector="OR"),
                name="judged_audits_hold_no_text",
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None), ("user__isnull", False)),
                fields=("entry", "user"),
                name="one_open_flag_per_user",
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None), ("user", None)),
                fields=("entry",),
                name="one_open_flag_by_the_judge",
            ),
        ),
        migrations.AddIndex(
            model_name="phrasing",
            index=models.Index(
                condition=models.Q(("kind__in", ["near_miss", "suggestion"])),
                fields=["created_at"],
                name="suggested_wordings",
            ),
        ),
        migrations.AddConstraint(
            model_name="phrasing",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("kind", "question"),
                    models.Q(("kind__in", ["staff", "counter"]), ("user", None)),
                    models.Q(
                        ("kind__in", ["alias", "near_miss", "suggestion", "dismissed"]),
                        ("user__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="users_wordings_have_an_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="phrasing",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "question")),
                fields=("entry",),
                name="one_question_per_entry",
            ),
        ),
        migrations.AddConstraint(
            model_name="phrasing",
            constraint=models.UniqueConstraint(
                condition=models.Q(("user", None)),
                fields=("question_hash", "entry"),
                name="one_staff_wording_per_entry",
            ),
        ),
        migrations.AddConstraint(
            model_name="phrasing",
            constraint=models.UniqueConstraint(
                fields=("user", "question_hash", "kind", "entry"), name="one_user_wording_per_entry"
            ),
        ),
        migrations.AddIndex(
            model_name="phrasing",
            index=models.Index(
                condition=models.Q(("kind", "alias")), fields=["question_hash"], name="aliases"
            ),
        ),
        # A wide vector stays in its row, so a scan never follows a pointer for it.
        migrations.RunSQL(
            "ALTER TABLE answercache_phrasing ALTER COLUMN embedding SET STORAGE MAIN",
            migrations.RunSQL.noop,
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import apps.core.vectors


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LogPosition",
            fields=[
                ("reader", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("last_id", models.BigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="QuestionGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asks", models.PositiveIntegerField(default=0)),
                ("users", models.PositiveIntegerField(default=0)),
                ("last_asked_at", models.DateTimeField(null=True)),
                ("is_high_stakes", models.BooleanField(default=False)),
                (
                    "is_consistent",
                    models.BooleanField(
                        help_text="Empty until its answers are compared.", null=True
                    ),
                ),
                (
                    "closed_at",
                    models.DateTimeField(
                        help_text="When staff promoted or dismissed it.", null=True
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="LookupTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "span",
                    models.CharField(choices=[("hour", "Hour"), ("day", "Day")], max_length=4),
                ),
                ("start", models.DateTimeField()),
                ("mode", models.CharField(max_length=16)),
                ("tier", models.CharField(max_length=16)),
                (
                    "speed",
                    models.SmallIntegerField(
                        help_text="The latency, as a step on a logarithmic scale."
                    ),
                ),
                ("lookups", models.BigIntegerField()),
                (
                    "answers",
                    models.BigIntegerField(help_text="A miss on `cache/lookup` gives no answer."),
                ),
                (
                    "repeats",
                    models.BigIntegerField(help_text="The same user had asked the same question."),
                ),
                ("seconds", models.FloatField()),
                ("input_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                ("fast_input_tokens", models.BigIntegerField()),
                ("fast_output_tokens", models.BigIntegerField()),
                ("tokens_saved", models.BigIntegerField()),
                ("vault_searches", models.BigIntegerField()),
                ("offers", models.BigIntegerField()),
                ("accepted_offers", models.BigIntegerField()),
            ],
            options={
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("span", "start", "mode", "tier", "speed"), name="one_tally_per_kind"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AskedWording",
            fields=[
                (
                    "question_hash",
                    models.CharField(max_length=64, primary_key=True, serialize=False),
                ),
                ("text", models.TextField()),
                ("embedding", apps.core.vectors.EmbeddingField()),
                ("embedder", models.CharField(max_length=200)),
                ("users", models.PositiveIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wordings",
                        to="console.questiongroup",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]

import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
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
            name="TopicCluster",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("centroid", apps.core.vectors.EmbeddingField()),
                ("embedder", models.CharField(max_length=200)),
                (
                    "sample_size",
                    models.PositiveIntegerField(
                        default=1,
                        help_text="How many members the name and centroid were made from.",
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topic_clusters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentInventory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=300)),
                ("file_name", models.CharField(max_length=300)),
                ("file_type", models.CharField(max_length=16)),
                ("uploaded_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("indexed_at", models.DateTimeField()),
                ("auto_summary", models.TextField()),
                (
                    "topic_tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=60), size=None
                    ),
                ),
                (
                    "summary_source",
                    models.CharField(
                        choices=[("extractive", "Extractive"), ("model", "Model")],
                        default="extractive",
                        max_length=16,
                    ),
                ),
                (
                    "summary_due_at",
                    models.DateTimeField(
                        help_text="Set while a model's summary is owed: when to ask again.",
                        null=True,
                    ),
                ),
                ("summary_attempts", models.PositiveSmallIntegerField(default=0)),
                ("cluster_centroid", apps.core.vectors.EmbeddingField()),
                (
                    "is_rebalanced",
                    models.BooleanField(
                        default=False, help_text="It took part in the last rebuild of the clusters."
                    ),
                ),
                ("embedder", models.CharField(max_length=200)),
                (
                    "facet_vectors",
                    models.BinaryField(help_text="One vector for each stretch of the document."),
                ),
                (
                    "facet_sizes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(),
                        help_text="Key terms in each facet.",
                        size=None,
                    ),
                ),
                (
                    "key_terms",
                    models.BinaryField(help_text="Hashes of the terms, facet after facet."),
                ),
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="inventory",
                        to="vault.document",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "topic_cluster",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="inventories",
                        to="inventory.topiccluster",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "document inventories",
                "indexes": [
                    models.Index(
                        fields=["user", "id"], include=("updated_at",), name="inventory_shelves"
                    ),
                    models.Index(fields=["user", "indexed_at"], name="inventory_arrivals"),
                    models.Index(
                        condition=models.Q(("is_rebalanced", False)),
                        fields=["user"],
                        name="inventory_new",
                    ),
                    models.Index(
                        condition=models.Q(("summary_due_at__isnull", False)),
                        fields=["summary_due_at"],
                        name="inventory_summary_due",
                    ),
                ],
            },
        ),
    ]

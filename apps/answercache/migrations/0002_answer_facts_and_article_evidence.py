import django.db.models.deletion
from django.db import migrations, models

# Format 1 told these facts by our own words in the answer. A client's entry has no citations.
BACKFILL = """
    UPDATE answercache_answercache e
    SET quoted = told.quoted, uncited = told.uncited, needs_review = told.uncited
    FROM (
        SELECT id, starts_with(answer_text, 'Quoted from your documents:') AS quoted, strpos(
            answer_text, 'This answer is uncited, so check it against what your documents say:'
        ) > 0 AS uncited
        FROM answercache_answercache WHERE citations <> '[]'
    ) told
    WHERE e.id = told.id AND (told.quoted OR told.uncited)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("answercache", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="answercache",
            name="needs_review",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="answercache",
            name="quoted",
            field=models.BooleanField(default=False, help_text="Made of quotes, with no model."),
        ),
        migrations.AddField(
            model_name="answercache",
            name="uncited",
            field=models.BooleanField(default=False, help_text="It had sources and cited none."),
        ),
        migrations.AddField(
            model_name="audit",
            name="article",
            field=models.JSONField(
                help_text="In place of an entry: the id, question and answer that were served.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="vote",
            name="article_id",
            field=models.UUIDField(help_text="If the encyclopedia holds the answer.", null=True),
        ),
        migrations.AlterField(
            model_name="vote",
            name="entry",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="votes",
                to="answercache.answercache",
            ),
        ),
        migrations.RunSQL(BACKFILL, migrations.RunSQL.noop),
    ]

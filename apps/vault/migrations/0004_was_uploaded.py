from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0003_titles_and_paths"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="was_uploaded",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="As well as found by `ingest`, so no sync deletes it.",
            ),
        ),
    ]

from django.db import migrations, models

# A title was chosen if it is not the file's name less its extension.
_MARK_CHOSEN_TITLES = r"""
    UPDATE vault_revision SET is_title_chosen = true WHERE title <> coalesce(
        nullif(btrim(regexp_replace(file_name, '\.[A-Za-z][A-Za-z0-9]{0,9}$', '')), ''), file_name
    )
"""


class Migration(migrations.Migration):
    dependencies = [
        ("vault", "0002_heading_and_path"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="content_changed_at",
            field=models.DateTimeField(
                blank=True, null=True, help_text="When a file with other bytes last replaced it."
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="path",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="revision",
            name="is_title_chosen",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Otherwise the title follows the file."
            ),
        ),
        migrations.RunSQL(_MARK_CHOSEN_TITLES, migrations.RunSQL.noop),
    ]

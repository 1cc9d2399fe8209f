import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("answercache", "0002_answer_facts_and_article_evidence"),
        ("encyclopedia", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="cache_entry",
            field=models.OneToOneField(
                editable=False,
                help_text="The draft stands for as long as this does.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="answercache.answercache",
            ),
        ),
        migrations.AlterField(
            model_name="report",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None), ("user", None)),
                fields=("entry",),
                name="one_open_report_by_the_judge",
            ),
        ),
    ]

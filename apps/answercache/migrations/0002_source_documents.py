from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("answercache", "0001_initial"), ("vault", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="answercache",
            name="source_documents",
            field=models.ManyToManyField(blank=True, related_name="+", to="vault.document"),
        ),
    ]

from typing import Any

from django.db import migrations

from apps.language.rehashing import rehash


def rehash_questions(apps: Any, schema_editor: Any) -> None:
    rehash(apps.get_model("encyclopedia", "Entry"), "question")


class Migration(migrations.Migration):
    dependencies = [("encyclopedia", "0003_link_drafts")]

    operations = [migrations.RunPython(rehash_questions, migrations.RunPython.noop)]

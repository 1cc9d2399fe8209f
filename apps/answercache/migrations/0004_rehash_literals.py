from typing import Any

from django.db import migrations

from apps.language.rehashing import rehash

TEXT_FIELDS = {"AnswerCache": "question_text", "Phrasing": "text", "Override": "text"}


def rehash_questions(apps: Any, schema_editor: Any) -> None:
    for model, field in TEXT_FIELDS.items():
        rehash(apps.get_model("answercache", model), field)


class Migration(migrations.Migration):
    dependencies = [
        ("answercache", "0003_whole_vault_answers_and_rejections"),
        # That one finds a draft's cache entry by the hash that both had.
        ("encyclopedia", "0003_link_drafts"),
    ]

    operations = [migrations.RunPython(rehash_questions, migrations.RunPython.noop)]

"""For the migration that follows a change of the normaliser."""

from typing import Any

from apps.language.normalize import question_hash

_BATCH = 2000


def rehash(model: Any, text_field: str) -> None:
    """Safe to repeat. An erased question keeps its empty hash."""
    rows = model.objects.exclude(**{text_field: ""}).values_list("pk", text_field, "question_hash")
    changed = [
        model(pk=pk, question_hash=current)
        for pk, text, stored in rows.iterator(_BATCH)
        if (current := question_hash(text)) != stored
    ]
    model.objects.bulk_update(changed, ["question_hash"], batch_size=_BATCH)

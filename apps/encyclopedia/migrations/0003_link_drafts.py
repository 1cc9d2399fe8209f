from typing import Any

from django.db import migrations
from django.db.models import Q

SHARED = ("question_hash", "fingerprint", "mode")
COPIED = ("citations", "searched_vault", "cleared_override", "created_at", "expires_at")


def link_drafts(apps: Any, schema_editor: Any) -> None:
    """A draft that outlived its cache entry gets a new one. One that had ended is retired."""
    entries = apps.get_model("encyclopedia", "Entry").objects
    cache = apps.get_model("answercache", "AnswerCache").objects
    for draft in entries.filter(owner__isnull=False, status="draft").iterator():
        cached = cache.filter(user_id=draft.owner_id, question_hash=draft.question_hash)
        key = {name: getattr(draft, name) for name in SHARED}
        own = cached.filter(is_valid=True, **key).first()
        is_newer = Q(created_at__gt=draft.created_at, fingerprint=draft.fingerprint)
        ended = Q(invalidated_at__gte=draft.created_at) | is_newer & ~Q(answer_text=draft.answer)
        is_taken = own and (own.answer_text != draft.answer or entries.filter(cache_entry=own))
        if is_taken or cached.filter(ended).exists():
            draft.status = "retired"
        else:
            draft.cache_entry = own or cache_again(cache, draft, key)
        draft.save(update_fields=["status", "cache_entry"])


def cache_again(cache: Any, draft: Any, key: dict[str, str]) -> Any:
    entry = cache.create(
        scope="user",
        user_id=draft.owner_id,
        question_text=draft.question,
        answer_text=draft.answer,
        needs_review=True,
        last_used_at=draft.created_at,
        last_validated_at=draft.created_at,
        **key,
        **{name: getattr(draft, name) for name in COPIED},
    )
    entry.source_documents.set(draft.source_documents.all())
    wording = {name: getattr(draft, name) for name in ("question_hash", "embedding", "embedder")}
    entry.phrasings.create(user_id=draft.owner_id, kind="question", text=draft.question, **wording)
    return entry


class Migration(migrations.Migration):
    dependencies = [("encyclopedia", "0002_draft_link_and_judges_reports")]

    operations = [migrations.RunPython(link_drafts, migrations.RunPython.noop)]

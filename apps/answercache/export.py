"""Everything that the cache holds on one user."""

import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from apps.answercache.models import AnswerCache, Audit, Flag, Phrasing, PhrasingKind, Vote


def export(user_id: int) -> dict[str, Any]:
    entries = AnswerCache.objects.filter(user_id=user_id).order_by("created_at")
    wordings = Phrasing.objects.filter(user_id=user_id).exclude(kind=PhrasingKind.QUESTION)
    sections = {
        "cached_answers": entries.values(
            *("id", "question_text", "answer_text", "citations", "mode", "hit_count"),
            *("created_at", "expires_at", "is_valid", "invalidation_reason"),
        ),
        "cache_wordings": wordings.values("entry_id", "kind", "text", "created_at"),
        "cache_flags": Flag.objects.filter(user_id=user_id).values(
            "entry_id", "question", "comment", "created_at"
        ),
        "cache_votes": Vote.objects.filter(user_id=user_id).values(
            "answer_id", "is_accepted", "is_explicit", "created_at"
        ),
        "cache_audits": Audit.objects.filter(user_id=user_id).values(
            "source", "question", "is_wrong", "created_at"
        ),
    }
    return {
        name: json.loads(json.dumps(list(rows), cls=DjangoJSONEncoder))
        for name, rows in sections.items()
    }

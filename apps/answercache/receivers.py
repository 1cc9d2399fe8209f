import json
from functools import partial
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from apps.answercache.faq import fitting
from apps.answercache.models import (
    AnswerCache,
    Audit,
    Flag,
    JudgedMatch,
    Override,
    Phrasing,
    PhrasingKind,
    Rejection,
    Vote,
)
from apps.providers.embedding.reembedding import Progress, reembed_questions
from apps.vault.libraries.erasing import made_from_deleted


def export(user_id: int, **_: Any) -> dict[str, Any]:
    """Everything that the cache holds on one user."""
    entries = AnswerCache.objects.filter(~made_from_deleted(), user_id=user_id).order_by(
        "created_at"
    )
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
        "cache_rejections": Rejection.objects.filter(user_id=user_id).values(
            "digest", "created_at"
        ),
        "cache_verdicts": JudgedMatch.objects.filter(user_id=user_id).values(
            "applies", "created_at"
        ),
        "cache_audits": Audit.objects.filter(user_id=user_id).values(
            "source", "question", "is_wrong", "created_at"
        ),
    }
    return {
        name: json.loads(json.dumps(list(rows), cls=DjangoJSONEncoder))
        for name, rows in sections.items()
    }


def reembed_wordings(*, progress: Progress, **_: Any) -> None:
    reembed_questions(Phrasing.objects.filter(user=None), report=partial(progress, "FAQ wordings"))
    fitting.refit(now=timezone.now())
    reembed_questions(Override.objects.all(), report=partial(progress, "Staff's corrections"))
    cached = Phrasing.objects.filter(kind=PhrasingKind.QUESTION)
    reembed_questions(cached, report=partial(progress, "Cached questions"))

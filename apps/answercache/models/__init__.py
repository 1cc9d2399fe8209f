from apps.answercache.models.entries import (
    AnswerCache,
    AnswerCacheScope,
    FaqEntry,
    Phrasing,
    PhrasingKind,
)
from apps.answercache.models.history import (
    CacheInvalidationEvent,
    InvalidationTrigger,
    Override,
    Revision,
)
from apps.answercache.models.quality import (
    Audit,
    AuditSource,
    FaqFit,
    Flag,
    JudgedMatch,
    Rejection,
    SimilarHitTally,
    StrictnessChange,
    Vote,
)

__all__ = [
    "AnswerCache",
    "AnswerCacheScope",
    "Audit",
    "AuditSource",
    "CacheInvalidationEvent",
    "FaqEntry",
    "FaqFit",
    "Flag",
    "InvalidationTrigger",
    "JudgedMatch",
    "Override",
    "Phrasing",
    "PhrasingKind",
    "Rejection",
    "Revision",
    "SimilarHitTally",
    "StrictnessChange",
    "Vote",
]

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
from apps.answercache.models.passages import (
    CitedPassage,
    FaqProposal,
    Finding,
    PassageState,
    ProposalRun,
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
    "CitedPassage",
    "FaqEntry",
    "FaqFit",
    "FaqProposal",
    "Finding",
    "Flag",
    "InvalidationTrigger",
    "JudgedMatch",
    "Override",
    "PassageState",
    "Phrasing",
    "PhrasingKind",
    "ProposalRun",
    "Rejection",
    "Revision",
    "SimilarHitTally",
    "StrictnessChange",
    "Vote",
]

"""Answers "What changed in my documents this week?" from dates alone."""

from datetime import datetime, timedelta

from django.db.models.functions import Coalesce

from apps.inventory.awareness.scan import MAX_DOCUMENTS, RelevantDocument
from apps.inventory.listing import Listing, counted, line_of, long_date
from apps.inventory.selectors import inventory_of

_NO_RECORD = "Deleted documents leave no record."


def answer_changes(*, user_id: int, days: int, now: datetime) -> Listing:
    """Since the start of the day that lies so many days back, latest first."""
    since = (now - timedelta(days=days)).replace(hour=0, minute=0, second=0, microsecond=0)
    dated = inventory_of(user_id).annotate(
        touched_at=Coalesce("document__content_changed_at", "uploaded_at")
    )
    recent = dated.filter(touched_at__gte=since).order_by("-touched_at")
    if not (total := recent.count()):
        return Listing(
            f"No document was added or edited since {long_date(since)}. {_NO_RECORD}", []
        )
    documents, lines = [], []
    for row in recent[:MAX_DOCUMENTS]:
        card = (row.document_id, row.title, row.topic_tags, row.uploaded_at)
        documents.append(RelevantDocument(*card, score=1.0, path=row.path))
        change = "edited" if row.document.content_changed_at else "added"
        lines.append(line_of(documents[-1], f"{change} {long_date(row.touched_at)}"))
    ending = f". The latest {MAX_DOCUMENTS} are:" if total > MAX_DOCUMENTS else ":"
    heading = f"Since {long_date(since)} you added or edited {counted(total)}{ending}"
    return Listing("\n".join([heading, "", *lines, "", _NO_RECORD]), documents)

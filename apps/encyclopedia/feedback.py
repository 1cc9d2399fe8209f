from datetime import datetime
from uuid import UUID

from apps.core.text import clean
from apps.encyclopedia import drafts, selectors
from apps.encyclopedia.models import Entry, Report


def report_wrong(*, user_id: int, entry_id: UUID | str, comment: str, now: datetime) -> None:
    """Ends the user's own draft. A shared entry is flagged for staff, and hidden from this user."""
    drafts.retire(selectors.own_drafts(user_id).filter(pk=entry_id), now)
    if Entry.objects.filter(pk=entry_id, is_shared=True).exists():
        report = Report(entry_id=entry_id, user_id=user_id, comment=clean(comment), created_at=now)
        Report.objects.bulk_create([report], ignore_conflicts=True)

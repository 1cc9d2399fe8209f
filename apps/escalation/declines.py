"""A no covers the documents that were offered, until it expires or a document arrives."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings

from apps.core import sql

_IS_DECLINED = sql.Prepared("""
    SELECT 1 FROM escalation_offer AS offer
    WHERE user_id = %s AND status = 'declined' AND answered_at > %s AND %s = ANY(document_ids)
      AND NOT EXISTS (
          SELECT FROM inventory_documentinventory
          WHERE user_id = offer.user_id AND indexed_at > offer.answered_at
      )
    LIMIT 1
""")


def is_declined(*, user_id: int, document_id: UUID, now: datetime) -> bool:
    since = now - timedelta(days=settings.DECLINE_DAYS)
    return bool(sql.rows(_IS_DECLINED, [user_id, since, document_id]))

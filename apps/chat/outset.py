"""What a request reads before anything else. It is one statement, and all that an exact hit reads.

Each part is a query that its own app states and reads.
"""

from dataclasses import dataclass
from datetime import datetime

from apps.answercache.lookup.candidates import IN_ANY_CONTEXT
from apps.chat.request import AskRequest, CachePolicy
from apps.core import sql
from apps.core.versions import STAMPS, Versions, versions_from
from apps.escalation.decisions import DECLINED, Declined, declined_from, declines_count_from
from apps.providers.query import Query
from apps.vault.libraries.access import READABLE, Readable, readable_from
from apps.vault.selectors import INDEXING

_PARTS = [sql.nested(STAMPS), sql.nested(READABLE), sql.nested(DECLINED), f"({INDEXING})"]
_READ = sql.PreparedBinary(f"""
    SELECT {", ".join(_PARTS)}, entry.*
    FROM (SELECT) always LEFT JOIN ({IN_ANY_CONTEXT}) entry ON true
""")


@dataclass(frozen=True)
class Outset:
    # The message, taken at its word.
    query: Query
    versions: Versions
    libraries: Readable
    declined: Declined
    documents_indexing: int
    # The cache's rows for the message. None where they may change before they are looked at.
    same_wording: sql.Rows | None


def read_outset(request: AskRequest, now: datetime) -> Outset:
    query, is_plain = Query(request.message), _goes_straight_to_the_cache(request)
    asked = {
        "user": request.user.pk,
        "hash": query.hash if is_plain else "",
        "declined_since": declines_count_from(now),
    }
    found = sql.rows(_READ, asked)
    stamps, libraries, declined, indexing, *first_entry = found[0]
    entries = [row[len(_PARTS) :] for row in found] if any(first_entry) else []
    return Outset(
        query=query,
        versions=versions_from(sql.nested_rows(stamps)),
        libraries=readable_from(sql.nested_rows(libraries)),
        declined=declined_from(sql.nested_rows(declined)),
        documents_indexing=indexing,
        same_wording=entries if is_plain else None,
    )


def _goes_straight_to_the_cache(request: AskRequest) -> bool:
    """In a conversation, a message may first withdraw an answer, or turn out to ask another."""
    has_past = request.conversation_id or request.transcript
    is_steered = request.offer_id or request.suggestion_id or request.bypasses_cache
    return request.cache is CachePolicy.USE and not (has_past or is_steered)

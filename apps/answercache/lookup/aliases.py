"""Wordings that lead a user to an entry, since the judge approved them or the user chose it."""

from collections import Counter
from datetime import datetime
from uuid import UUID

from apps.answercache.faq.suggestions import LEAST_USERS
from apps.answercache.lookup.candidates import Entry
from apps.answercache.models import Phrasing, PhrasingKind
from apps.answercache.types import Key
from apps.core import sql

# Anyone can be any number of visitors, so they agree on nothing.
_BY_OTHERS = sql.Prepared("""
    SELECT p.entry_id FROM answercache_phrasing p
    JOIN answercache_answercache e ON e.id = p.entry_id AND e.user_id IS NULL
    JOIN accounts_user u ON u.id = p.user_id AND NOT u.is_visitor
    WHERE p.kind = 'alias' AND p.question_hash = %s LIMIT 1000
""")
_AGREEMENT = 0.75


def record(key: Key, entry: Entry, similarity: float, now: datetime) -> None:
    """Call it with the entry locked. For the FAQ, it also counts toward what staff are shown."""
    query = key.query
    owner = {"entry_id": entry.id, "user_id": key.user_id}
    fields = {**owner, "similarity": similarity, "created_at": now}
    rows = [
        Phrasing.of(query.text, query.gist, query.embedder.id, kind=PhrasingKind.ALIAS, **fields)
    ]
    if entry.is_global:
        rows.append(Phrasing.of(query.text, None, "", kind=PhrasingKind.SUGGESTION, **fields))
    Phrasing.objects.bulk_create(rows, ignore_conflicts=True)


def agreed_entry(question_hash: str) -> UUID | None:
    """The FAQ entry that several users mean by this wording, unless staff have said no."""
    users = Counter(entry_id for (entry_id,) in sql.rows(_BY_OTHERS, [question_hash]))
    for entry_id, count in users.most_common(1):
        wordings = Phrasing.objects.filter(entry_id=entry_id, question_hash=question_hash)
        is_agreed = count >= max(LEAST_USERS, _AGREEMENT * users.total())
        if is_agreed and not wordings.filter(kind=PhrasingKind.DISMISSED).exists():
            return UUID(str(entry_id))
    return None

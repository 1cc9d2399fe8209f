"""All of one user's cached questions, for the checks that go through them one by one."""

from dataclasses import dataclass
from uuid import UUID

from apps.core import sql, vectors

_OWN = sql.Prepared("""
    SELECT e.id, p.text, e.searched_vault,
        CASE WHEN p.embedder = %s THEN halfvec_send(p.embedding) END
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.user_id = %s AND p.kind = 'question' AND e.is_valid
""")


@dataclass(frozen=True)
class CachedQuestion:
    entry_id: UUID
    text: str
    searched_vault: bool
    vector: vectors.Vector | None


def of_user(user_id: int, embedder_id: str) -> list[CachedQuestion]:
    """Another embedder's vector comes as None."""
    return [
        CachedQuestion(entry_id, text, searched_vault, packed and vectors.from_binary(packed))
        for entry_id, text, searched_vault, packed in sql.rows(_OWN, [embedder_id, user_id])
    ]

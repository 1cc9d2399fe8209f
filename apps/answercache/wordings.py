"""What staff wrote for the served global entries: the material of the FAQ matcher."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from apps.core import sql, vectors

_SERVED = """
    SELECT p.entry_id::text, p.text, p.question_hash, p.kind = 'counter',
        CASE WHEN p.embedder = %s THEN halfvec_send(p.embedding) END
    FROM answercache_phrasing p JOIN answercache_answercache e ON e.id = p.entry_id
    WHERE p.user_id IS NULL AND e.scope = 'global' AND e.is_valid AND NOT e.is_awaiting_answer
    ORDER BY e.question_hash, p.kind <> 'question', p.question_hash
"""


@dataclass(frozen=True)
class Wording:
    entry_id: str
    text: str
    hash: str
    is_counter: bool
    vector: vectors.Vector | None


def served(embedder_id: str) -> list[Wording]:
    """In an order that depends on the texts alone. Another embedder's vector comes as None."""
    found = sql.rows(_SERVED, [embedder_id])
    return [
        Wording(entry_id, text, digest, is_counter, packed and vectors.from_binary(packed))
        for entry_id, text, digest, is_counter, packed in found
    ]


def digests(wordings: Iterable[Wording]) -> dict[str, str]:
    """For each entry, a value that changes when the matcher must learn it again."""
    parts = defaultdict(list)
    for wording in wordings:
        parts[wording.entry_id].append(
            f"{wording.hash}{wording.is_counter}{wording.vector is None}"
        )
    return {
        entry_id: hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
        for entry_id, lines in parts.items()
    }

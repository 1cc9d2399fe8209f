"""Reads the wordings of the entries that are served: all, or only those of changed entries."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from apps.core import sql
from apps.core.vectors import Vector, from_binary

# One statement, so that each mark is that of the very wordings beside it.
_SERVED = """
    SELECT e.mark, e.id::text, p.text, p.question_hash, p.kind IN ('counter', 'gen_counter'),
        p.kind IN ('generated', 'gen_counter'),
        CASE WHEN p.embedder = %(embedder)s THEN halfvec_send(p.embedding) END
    FROM (
        SELECT e.id, e.question_hash, md5(e.id || string_agg(
            concat_ws(' ', p.question_hash, p.kind, p.embedder, p.embedding IS NULL, p.text), ' '
            ORDER BY p.question_hash COLLATE "C"
        )) AS mark
        FROM answercache_answercache e JOIN answercache_phrasing p ON p.entry_id = e.id
        WHERE p.user_id IS NULL AND e.scope = 'global' AND e.is_valid AND NOT e.is_awaiting_answer
        GROUP BY e.id
    ) AS e LEFT JOIN answercache_phrasing p
        ON p.entry_id = e.id AND p.user_id IS NULL AND e.mark <> ALL(%(known)s::text[])
    ORDER BY e.question_hash, p.kind <> 'question', p.question_hash
"""


@dataclass(frozen=True)
class Wording:
    """What staff or a model wrote for a served entry: the material of the matcher."""

    entry_id: str
    text: str
    hash: str
    is_counter: bool
    vector: Vector | None
    is_generated: bool = False


def served_wordings(embedder_id: str) -> list[Wording]:
    """In an order that depends on the texts alone. Another embedder's vector comes as None."""
    return [wording for group in by_mark(embedder_id).values() for wording in group]


def by_mark(embedder_id: str, known: Iterable[str] = ()) -> dict[str, list[Wording]]:
    """Each entry's, under a mark that changes whenever they do. Empty for a `known` mark."""
    groups: dict[str, list[Wording]] = {}
    found = sql.rows(_SERVED, {"embedder": embedder_id, "known": list(known)})
    for mark, entry_id, text, digest, is_counter, is_generated, packed in found:
        group = groups.setdefault(mark, [])
        if text is not None:
            vector = packed and from_binary(packed)
            group.append(Wording(entry_id, text, digest, is_counter, vector, is_generated))
    return groups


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

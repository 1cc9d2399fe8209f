"""What Layer 1 may know of a vault: how large it is, and its main topics."""

from dataclasses import dataclass, field
from functools import lru_cache

from apps.core import sql
from apps.core.versions import Versions

_MAX_TOPICS = 8

_TOPICS = """
    SELECT topic.name, count(*)
    FROM inventory_documentinventory AS item
    LEFT JOIN inventory_topiccluster AS topic ON topic.id = item.topic_cluster_id
    WHERE item.user_id = %s GROUP BY topic.name ORDER BY count(*) DESC, topic.name
"""


@dataclass(frozen=True)
class Overview:
    document_count: int = 0
    topics: list[str] = field(default_factory=list)


def overview(*, user_id: int, versions: Versions) -> Overview:
    if versions.vault == 0:
        return Overview()
    return _read(user_id, (versions.vault, versions.inventory))


@lru_cache(maxsize=2048)
def _read(user_id: int, stamp: tuple[int, int]) -> Overview:
    sizes = sql.rows(_TOPICS, [user_id])
    topics = [name for name, _ in sizes if name]
    return Overview(sum(size for _, size in sizes), topics[:_MAX_TOPICS])

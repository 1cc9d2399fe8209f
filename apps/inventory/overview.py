"""What Layer 1 may know of a vault: how large it is, and its main topics."""

from dataclasses import dataclass, field

from apps.core import sql
from apps.core.memo import Memo
from apps.core.versions import Versions

_MAX_TOPICS = 8
_NEWEST_DOCUMENTS = 1000
_USERS_REMEMBERED = 2048
# A tag or a cluster's name that comes from one or two documents is those documents' text.
_FEWEST_DOCUMENTS = 3

_OVERVIEW = """
    SELECT count(*), ARRAY(
        SELECT tag FROM (
            SELECT topic_tags FROM inventory_documentinventory
            WHERE user_id = %(user)s ORDER BY id DESC LIMIT %(newest)s
        ) AS item, unnest(item.topic_tags) AS tag
        GROUP BY tag HAVING count(*) >= %(fewest)s ORDER BY count(*) DESC, tag LIMIT %(most)s
    )
    FROM inventory_documentinventory WHERE user_id = %(user)s
"""


@dataclass(frozen=True)
class Overview:
    document_count: int = 0
    topics: list[str] = field(default_factory=list)


def overview(*, user_id: int, versions: Versions) -> Overview:
    if versions.vault == 0:
        return Overview()
    return _memo.get(user_id, (versions.vault, versions.inventory))


def _read(user_id: int, earlier: Overview | None) -> Overview:
    limits = {"newest": _NEWEST_DOCUMENTS, "fewest": _FEWEST_DOCUMENTS, "most": _MAX_TOPICS}
    return Overview(*sql.rows(_OVERVIEW, {"user": user_id, **limits})[0])


_memo = Memo(_read, room=lambda: _USERS_REMEMBERED)

"""What every reader says of what it left out."""

from collections.abc import Iterable

STRUCK = "Struck-out text was left out."
HIDDEN = "Hidden text was left out."
HIDDEN_SLIDE = "A hidden slide was left out."
DELETED = "Text that a tracked change deletes was left out."

_MOST_NAMED = 5


def listed(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - _MOST_NAMED
    return ", ".join(distinct[:_MOST_NAMED]) + f" and {rest:,} more" * (rest > 0)

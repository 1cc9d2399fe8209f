"""The path that a document shows: enough to tell it apart, and no more of the server's folders."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from apps.vault.uploads import safe_path


def distinct_ends(paths: Iterable[PurePath]) -> dict[PurePath, PurePath]:
    """Each absolute path's name, after as many parents as tell it from the others."""
    ends: dict[PurePath, PurePath] = {}
    left, depth = set(paths), 1
    while left:
        tried = {path: path.parts[1:][-depth:] for path in left}
        counts = Counter(tried.values())
        ends |= {path: PurePath(*end) for path, end in tried.items() if counts[end] == 1}
        left, depth = left - ends.keys(), depth + 1
    return ends


def shown_path(end: PurePath) -> str:
    """Empty if it would say no more than the file's name."""
    return safe_path(end.parts) if len(end.parts) > 1 else ""


def fuller_path(file: PurePath, *, old: str, new: str) -> str:
    """Importing part of a folder again does not shorten the paths that the whole gave."""
    is_still_true = f"/{safe_path(file.parts[1:])}".endswith(f"/{old}")
    return old if is_still_true and len(old) > len(new) else new

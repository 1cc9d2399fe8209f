"""The path that a document shows: enough to tell it apart, and no more of the server's folders."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from apps.vault.uploads import safe_path


def shown_paths(files: Iterable[PurePath], roots: Iterable[PurePath]) -> dict[PurePath, str]:
    """From the outermost root down. Empty where that would say no more than the file's name."""
    named = set(roots)
    tops = {it: next(up for up in [*reversed(it.parents), it] if up in named) for it in files}
    ends = distinct_ends(tops.values())
    parts = {it: (ends[top] / it.relative_to(top)).parts for it, top in tops.items()}
    return {file: safe_path(each) if len(each) > 1 else "" for file, each in parts.items()}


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


def fuller_path(file: PurePath, *, old: str, new: str) -> str:
    """Importing part of a folder again does not shorten the paths that the whole gave."""
    is_fuller = len(old) > len(new) and f"/{safe_path(file.parts[1:])}".endswith(f"/{old}")
    return old if is_fuller else new

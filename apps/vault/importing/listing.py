"""What is on disk under the paths that were named."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from apps.core.errors import Invalid, NotFound
from apps.vault.importing import naming

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Absolute, and each once. A hidden file counts only if it is named itself."""
    return list(list_files(paths))


def list_files(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file, with the path that its document shows."""
    roots = list(map(_absolute, paths))
    found = [file for it in roots for file in (_visible_files(it) if it.is_dir() else [it])]
    return with_shown_paths(found, roots)


def with_shown_paths(files: Iterable[Path], roots: Iterable[Path]) -> dict[Path, str]:
    named = set(roots)
    tops = {it: next(up for up in [*reversed(it.parents), it] if up in named) for it in files}
    ends = naming.distinct_ends(tops.values())
    return {it: naming.shown_path(ends[top] / it.relative_to(top)) for it, top in tops.items()}


def _absolute(path: Path) -> Path:
    if path.is_dir():
        return path.resolve()
    if path.is_file():
        return path.parent.resolve() / path.name
    raise NotFound(f"There is no file or folder at {path}.")


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(filter(_is_visible, folders))
        paths = (Path(parent, name) for name in sorted(filter(_is_visible, names)))
        yield from filter(Path.is_file, paths)


def _is_visible(name: str) -> bool:
    # Office keeps a lock file named ~$… beside each open document.
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER


def _refuse(error: OSError) -> None:
    raise Invalid(f"Cannot list {error.filename}: {error.strerror}.")

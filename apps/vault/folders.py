"""Finds the files that a list of paths stands for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from apps.core.errors import Invalid, NotFound

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Absolute, and each once. A hidden file counts only if it is named itself."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += _visible_files(path.resolve())
        elif path.is_file():
            found.append(path.parent.resolve() / path.name)
        else:
            raise NotFound(f"There is no file or folder at {path}.")
    return list(dict.fromkeys(found))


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

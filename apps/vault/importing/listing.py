"""What is on disk under the paths that were named."""

import os
import re
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from apps.core.errors import Invalid, NotFound

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")
_NOTHING_THERE = (FileNotFoundError, NotADirectoryError)


@dataclass
class Listing:
    """Every path is absolute."""

    # The files and folders that were named, missing ones too.
    roots: list[Path] = field(default_factory=list)
    missing: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    # Files, and folders that were not entered.
    excluded: list[Path] = field(default_factory=list)
    # The same for what is hidden, or neither a plain file nor a plain folder.
    skipped: list[Path] = field(default_factory=list)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Absolute, and each once. A hidden file counts only if it is named itself."""
    listing = list_paths(paths)
    if listing.missing:
        raise not_found(listing.missing[0])
    return listing.files


def list_paths(paths: Iterable[Path], exclude: Sequence[str] = ()) -> Listing:
    """`exclude` is read like a .gitignore file in each named folder."""
    listing, patterns = Listing(), _compiled(exclude)
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - pathlib raises where permission is denied.
            root = path.resolve()
            _walk(root, patterns, listing)
        elif _may_be_file(path):
            root = path.parent.resolve() / path.name
            (listing.excluded if patterns.match_file(root.name) else listing.files).append(root)
        else:
            root = path.resolve()
            listing.missing.append(root)
        listing.roots.append(root)
    listing.files = list(dict.fromkeys(listing.files))
    return listing


def not_found(path: Path) -> NotFound:
    return NotFound(f"There is no file or folder at {path}.")


def source_path_of(path: Path) -> str:
    """In a form that can be stored, even if the name is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def may_exist(source_path: str) -> bool:
    written = source_path.encode()
    unescaped = _ESCAPED_BYTE.sub(lambda found: bytes([int(found[1], 16)]), written)
    return any(map(_may_exist, {written, unescaped}))


def _compiled(patterns: Sequence[str]) -> GitIgnoreSpec:
    # On a command line, "#" starts no comment and "./" is the folder.
    lines = [re.sub(r"^\./", "/", re.sub("^#", r"\\#", pattern)) for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise Invalid(f"An --exclude pattern cannot be used. {error}") from error


def _walk(root: Path, patterns: GitIgnoreSpec, listing: Listing) -> None:
    def is_wanted(path: Path, *, is_folder: bool) -> bool:
        if not _is_visible(path.name) or (
            os.path.islink(path) if is_folder else not _may_be_file(path)  # noqa: PTH114
        ):
            listing.skipped.append(path)
        elif patterns.match_file(path.relative_to(root).as_posix() + "/" * is_folder):
            listing.excluded.append(path)
        else:
            return True
        return False

    for parent, folders, names in os.walk(root, onerror=_refuse):
        folders[:] = [it for it in sorted(folders) if is_wanted(Path(parent, it), is_folder=True)]
        paths = (Path(parent, name) for name in sorted(names))
        listing.files += [path for path in paths if is_wanted(path, is_folder=False)]


def _is_visible(name: str) -> bool:
    # Office keeps a lock file named ~$… beside each open document.
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER


def _may_be_file(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except OSError as error:  # Any other fault is reported when the file is read.
        return not isinstance(error, _NOTHING_THERE)


def _may_exist(path: bytes) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return not isinstance(error, _NOTHING_THERE)
    return True


def _refuse(error: OSError) -> None:
    raise Invalid(
        f"Cannot list {error.filename}: {error.strerror}. Nothing was changed."
        " Make the folder readable, or leave it out with --exclude."
    )

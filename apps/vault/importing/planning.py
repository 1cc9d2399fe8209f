"""Compares a listing with a vault, and changes neither."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePath
from tempfile import TemporaryFile

from django.core.files import File

from apps.core.errors import AppError, Invalid
from apps.vault import selectors, uploads
from apps.vault.importing import naming, renames
from apps.vault.importing.listing import Listing, may_exist, not_found, source_path_of
from apps.vault.importing.renames import Sighting
from apps.vault.models import Document, Status

_LARGEST_HELD_BYTES = 1024 * 1024


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    RENAMED = "renamed"


class Absence(StrEnum):
    """Why a document that came from the named paths has no file in the listing."""

    GONE = "gone"
    EXCLUDED = "excluded"
    SKIPPED = "hidden, or not a plain file"
    UPLOADED = "its file is gone, but it was uploaded"


@dataclass(frozen=True)
class Step:
    file: Path
    change: Change
    path: str = ""
    # As it stood when the plan was made.
    document: Document | None = None
    # Its file was elsewhere under the named paths.
    is_move: bool = False
    error: str = ""

    @property
    def needs_indexing(self) -> bool:
        if self.change == Change.UNCHANGED and self.document:
            names = (uploads.safe_file_name(self.file.name), self.path)
            return (self.document.file_name, self.document.path) != names
        return self.change != Change.FAILED


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    absent: dict[Document, Absence] = field(default_factory=dict)

    @property
    def gone(self) -> list[Document]:
        return [document for document, why in self.absent.items() if why == Absence.GONE]


def make_plan(
    user_id: int, listing: Listing, progress: Callable[[list[Path]], Iterable[Path]] = iter
) -> Plan:
    """`progress` wraps the files as they are read."""
    seen, errors = _read(progress(listing.files))
    documents = list(selectors.documents_of(user_id).order_by("source_path", "created_at"))
    hashes = selectors.newest_hashes(user_id)
    known = {
        it: Sighting(PurePath(it.source_path or it.file_name), hashes.get(it.pk, ""))
        for it in documents
    }
    absent = _absent(documents, listing)
    owners = _owners(known, absent, seen, listing)
    shown, roots = naming.shown_paths(listing.files, listing.roots), _stored(listing.roots)
    steps = [Step(file, Change.FAILED, error=error) for file, error in errors.items()]
    for file, now in seen.items():
        if document := owners.get(file):
            is_move = known[document].path != now.path and _is_under(known[document].path, roots)
            path = naming.fuller_path(file, old=document.path, new=shown[file])
            change = _change(document, known[document], now, is_move=is_move)
            steps.append(Step(file, change, path, document, is_move))
        else:
            steps.append(Step(file, Change.ADDED, shown[file]))
    followed = set(owners.values())
    return Plan(steps, {it: why for it, why in absent.items() if it not in followed})


def check_roots(listing: Listing, plan: Plan, *, sync: bool, allow_empty: bool) -> None:
    """Refuses a wrong path, and a sync of one that looks like a drive that is not mounted."""
    kept = [it for it, why in plan.absent.items() if why in (Absence.EXCLUDED, Absence.SKIPPED)]
    alive = _with_parents([*map(source_path_of, listing.files), *(it.source_path for it in kept)])
    losing = _with_parents(it.source_path for it in plan.gone) if sync else set()
    moved = [it.document for it in plan.steps if it.is_move and it.document]
    synced = losing | _with_parents(it.source_path for it in moved) if sync else set()
    for root in listing.roots:
        stored, is_missing = PurePath(source_path_of(root)), root in listing.missing
        if is_missing and stored not in synced:
            raise not_found(root)
        if stored in losing and stored not in alive and not allow_empty:
            count = sum(PurePath(it.source_path).is_relative_to(stored) for it in plan.gone)
            state = "is missing" if is_missing else "has no files"
            raise Invalid(
                f"{stored} {state}, so --sync would delete every document that came from it"
                f" ({count:,}). Nothing was changed. Check the path, and that its drive is mounted."
                " If the files are meant to be gone, add --allow-empty."
            )


def read_upload(file: Path, path: str = "") -> uploads.Upload:
    """The caller closes its content."""
    try:
        uploads.check_size(size := file.stat().st_size)
        content = file.read_bytes() if size <= _LARGEST_HELD_BYTES else _copy_of(file)
    except OSError as error:
        raise Invalid(f"Cannot read the file: {error.strerror}.") from error
    return uploads.prepare(title="", file_name=file.name, content=content, path=path)


def _copy_of(file: Path) -> "File[bytes]":
    """So that what is stored is what was hashed, though the file be edited meanwhile."""
    with file.open("rb") as source, ExitStack() as on_failure:
        copy = on_failure.enter_context(TemporaryFile())
        shutil.copyfileobj(source, copy)
        copy.flush()
        on_failure.pop_all()
    return File(copy, name=file.name)


def _read(files: Iterable[Path]) -> tuple[dict[Path, Sighting], dict[Path, str]]:
    seen, errors = {}, {}
    for file in files:
        try:
            upload = read_upload(file)
            upload.content.close()
            seen[file] = Sighting(PurePath(source_path_of(file)), upload.content_hash)
        except AppError as error:
            errors[file] = error.message
    return seen, errors


def _absent(documents: Sequence[Document], listing: Listing) -> dict[Document, Absence]:
    """By the listing, since some disks still find a file under its name in another case."""
    roots, files = _stored(listing.roots), _stored(listing.files)
    passed = {
        Absence.EXCLUDED: _stored(listing.excluded),
        Absence.SKIPPED: _stored(listing.skipped),
    }
    absent = {}
    for document in documents:
        path = PurePath(document.source_path)
        if path in files or not _is_under(path, roots):
            continue
        why = next((why for why, paths in passed.items() if _is_under(path, paths)), None)
        if why and may_exist(document.source_path):
            absent[document] = why
        else:
            absent[document] = Absence.UPLOADED if document.was_uploaded else Absence.GONE
    return absent


def _owners(
    known: Mapping[Document, Sighting],
    absent: Mapping[Document, Absence],
    seen: Mapping[Path, Sighting],
    listing: Listing,
) -> dict[Path, Document]:
    """The document of each file that has one."""
    at = {then.path: then for then in known.values()}
    stayed = {now: at[now.path] for now in seen.values() if now.path in at}
    new = [now for now in seen.values() if now not in stayed]
    names, roots = {uploads.safe_file_name(it.path.name) for it in new}, _stored(listing.roots)
    moves = renames.follow(
        gone=[known[it] for it, why in absent.items() if why in (Absence.GONE, Absence.UPLOADED)],
        adrift=[
            then for it, then in known.items() if it.file_name in names and _is_adrift(it, roots)
        ],
        edited={then: now for now, then in stayed.items() if then.content_hash != now.content_hash},
        new=new,
        folders_in_use=(path.parent for path in _stored(listing.files)),
        held=known.values(),
    )
    origins = stayed | {now: then for then, now in moves.items()}
    documents = {then: document for document, then in known.items()}
    return {file: documents[origins[now]] for file, now in seen.items() if now in origins}


def _is_adrift(document: Document, roots: set[PurePath]) -> bool:
    """It was uploaded by hand, or imported from another folder that no longer has it."""
    source = document.source_path
    return not source or not (_is_under(PurePath(source), roots) or may_exist(source))


def _change(document: Document, then: Sighting, now: Sighting, *, is_move: bool) -> Change:
    if document.status != Status.READY or then.content_hash != now.content_hash:
        return Change.REPLACED
    return Change.RENAMED if is_move else Change.UNCHANGED


def _stored(paths: Iterable[Path]) -> set[PurePath]:
    return {PurePath(source_path_of(path)) for path in paths}


def _is_under(path: PurePath, tops: set[PurePath]) -> bool:
    return path in tops or not tops.isdisjoint(path.parents)


def _with_parents(source_paths: Iterable[str]) -> set[PurePath]:
    return {up for path in map(PurePath, source_paths) for up in (path, *path.parents)}

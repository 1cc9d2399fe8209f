"""ZIP archives."""

import io
import re
import stat
import struct
import unicodedata
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

from apps.core.errors import Invalid
from apps.formats import containers, decoding
from apps.formats.documents.bundles import members
from apps.formats.documents.bundles.budget import Budget
from apps.formats.documents.bundles.members import Member
from apps.formats.documents.types import Extracted, Limits, Unreadable

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}
_MOST_CAUSES = 3
_NAME_IS_UTF_8 = 0x800
_UNICODE_PATH_FIELD = 0x7075
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_WESTERN_LETTERS = re.compile("[ÄÅÆÇÉÑÖØÜßà-ïñ-öø-ü]+")


def read_zip(content: bytes, limits: Limits) -> Extracted:
    budget = Budget.of(limits).admit(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    files = [
        Member(path, partial(_read_entry, archive, entry, path))
        for path, entry in zip(_paths(archive.infolist()), archive.infolist(), strict=True)
        if entry.file_size and not _is_clutter(path, entry)
    ]
    found = members.read_all(files, budget, is_counted=True)
    if found.warnings and not found.blocks:
        causes = " ".join(found.warnings[:_MOST_CAUSES])
        raise Unreadable(f"Nothing in the ZIP archive can be read. {causes}")
    return Extracted(found.blocks, members.bounded(found.warnings))


def _read_entry(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: str, budget: Budget
) -> Extracted:
    if containers.is_locked(entry):
        raise containers.needs_password()
    try:
        with archive.open(entry) as member:
            content = member.read(entry.file_size)
    except NotImplementedError as error:
        raise Unreadable("It is packed by a method that is not supported.") from error
    return members.read_file(path, content, budget)


def _is_clutter(path: str, entry: zipfile.ZipInfo) -> bool:
    """Hidden files, links, and what systems and editors leave beside a person's files."""
    parts = [part for part in PurePosixPath(path.lower()).parts if part != ".."]
    is_left_over = any(part in _CLUTTER or part.startswith((".", "~$")) for part in parts)
    return is_left_over or stat.S_ISLNK(entry.external_attr >> 16)


def _paths(entries: list[zipfile.ZipInfo]) -> list[str]:
    unmarked = [it.filename.encode("cp437") for it in entries if not it.flag_bits & _NAME_IS_UTF_8]
    encoding = _encoding_of(b"\n".join(name for name in unmarked if not name.isascii()))
    names = (
        entry.filename
        if entry.flag_bits & _NAME_IS_UTF_8
        else _unicode_path(entry) or entry.filename.encode("cp437").decode(encoding, "replace")
        for entry in entries
    )
    return [unicodedata.normalize("NFC", name).replace("\\", "/") for name in names]


def _unicode_path(entry: zipfile.ZipInfo) -> str:
    """Some programs store a legacy name, and the real one in an extra field."""
    fields = entry.extra
    while len(fields) >= 4:
        kind, length = struct.unpack_from("<HH", fields)
        if kind == _UNICODE_PATH_FIELD:
            return fields[9 : 4 + length].decode(errors="replace")
        fields = fields[4 + length :]
    return ""


def _encoding_of(names: bytes) -> str:
    """Names are in the code page of the computer that packed them, which nothing records."""
    with suppress(UnicodeDecodeError):
        names.decode()
        return "utf-8"
    # Western names have a few accented letters among plain ones, and too few to detect.
    accented = _NOT_ASCII.findall(names)
    for encoding in ("cp850", "cp1252") if max(map(len, accented)) <= 2 else ():
        if _WESTERN_LETTERS.fullmatch(b"".join(accented).decode(encoding, "replace")):
            return encoding
    with suppress(Invalid):
        return decoding.detect(names).encoding
    return "cp437"

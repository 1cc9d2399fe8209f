"""The two containers that office files come in: ZIP, and Microsoft's older compound file."""

import io
import re
import zipfile

from apps.core.errors import Invalid, TooLarge

_MOST_ENTRIES = 50_000

_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_compound(content: bytes) -> bool:
    return content.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


def has_stream(content: bytes, name: str) -> bool:
    """Whether a compound file lists the stream, in a directory entry of 64 bytes and a length."""
    entry = name.encode("utf-16-le").ljust(64, b"\0") + bytes([2 * len(name) + 2, 0])
    return is_compound(content) and entry in content


def refuse_if_encrypted(content: bytes) -> None:
    if has_stream(content, "EncryptedPackage"):
        raise needs_password()


def needs_password() -> Invalid:
    message = "The file is encrypted and needs a password to open. Save a copy without one."
    return Invalid(message, code="needs_password")


def open_zip(content: bytes, *, max_unpacked_mb: int) -> zipfile.ZipFile:
    """The stated sizes can be trusted, because `zipfile` never yields more than is stated."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    entries = archive.infolist()
    check_size(sum(entry.file_size for entry in entries), len(entries), max_unpacked_mb)
    if any(map(is_locked, entries)):
        raise needs_password()
    return archive


def check_size(unpacked_bytes: int, entries: int, max_unpacked_mb: int) -> None:
    if unpacked_bytes > max_unpacked_mb * 1024 * 1024:
        raise TooLarge(f"Unpacked, the file is over the size limit of {max_unpacked_mb} MB.")
    if entries > _MOST_ENTRIES:
        raise TooLarge(f"The file is over the limit of {_MOST_ENTRIES:,} packed parts.")


def is_locked(entry: zipfile.ZipInfo) -> bool:
    return bool(entry.flag_bits & 1)


def as_transitional(content: bytes) -> bytes:
    """A Strict Open XML file with the usual namespaces, the only ones that the libraries know."""
    source, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    if "_rels/.rels" not in source.namelist() or not _STRICT.search(source.read("_rels/.rels")):
        return content
    with zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            part = source.read(name)
            if name.endswith((".xml", ".rels")):
                part = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part)
            target.writestr(name, part)
    return copy.getvalue()

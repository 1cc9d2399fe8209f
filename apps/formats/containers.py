"""The two containers that office files come in: ZIP, and Microsoft's older compound file."""

import io
import zipfile

from apps.core.errors import Invalid, TooLarge

_MOST_ENTRIES = 50_000


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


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
    if sum(entry.file_size for entry in entries) > max_unpacked_mb * 1024 * 1024:
        raise TooLarge(f"Unpacked, the file is over the size limit of {max_unpacked_mb} MB.")
    if len(entries) > _MOST_ENTRIES:
        raise TooLarge(f"The file is over the limit of {_MOST_ENTRIES:,} packed parts.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise needs_password()
    return archive

"""Outlook's msg files: a compound file with a folder for a message and for each attachment."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import IntEnum
from functools import cached_property, partial
from typing import Any

import compressed_rtf
import olefile

from apps.formats import decoding
from apps.formats.documents import rtf, web
from apps.formats.documents.bundles import mail
from apps.formats.documents.bundles.budget import Budget
from apps.formats.documents.bundles.members import Member
from apps.formats.documents.types import Block, Extracted, Limits, Unreadable

_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
# How many bytes come before the list of a folder's numbers.
_TOP_HEADER, _EMBEDDED_HEADER, _CHILD_HEADER = 32, 24, 8
_EMBEDDED = "__substg1.0_3701000D"
_TO, _CC = 1, 2
_TIME = 0x40
_TELLING_RTF = re.compile(rb"\\(strike|super|trowd)")


class Property(IntEnum):
    """As [MS-OXPROPS] numbers them."""

    SUBJECT = 0x0037
    SENT = 0x0039
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    RECEIVED = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    NAME = 0x3001
    ADDRESS = 0x3003
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01


@dataclass(frozen=True)
class Folder:
    file: Any
    path: tuple[str, ...]
    header_size: int
    parent_encoding: str | None = None

    def text(self, *choices: Property) -> str:
        """The first of them that has a value."""
        for key in choices:
            if text := self.stream(key, "001F").decode("utf-16-le", "replace").rstrip("\0"):
                return text.replace("\r\n", "\n")
            if narrow := self.stream(key, "001E").rstrip(b"\0"):
                return decoding.detect(narrow, declared=self.encoding).text
        return ""

    def stream(self, key: Property, kind: str = "0102") -> bytes:
        return self._read(f"__substg1.0_{key:04X}{kind}")

    def children(self, prefix: str) -> Iterator["Folder"]:
        for path in self.file.listdir(streams=False, storages=True):
            if tuple(path[:-1]) == self.path and path[-1].startswith(prefix):
                yield Folder(self.file, tuple(path), _CHILD_HEADER, self.encoding)

    @cached_property
    def numbers(self) -> dict[int, int]:
        listed = self._read("__properties_version1.0")[self.header_size :]
        entries = struct.iter_unpack("<HH4xQ", listed[: len(listed) // 16 * 16])
        return {key: it if kind == _TIME else it & 0xFFFFFFFF for kind, key, it in entries}

    @property
    def encoding(self) -> str | None:
        page = self.numbers.get(Property.CODE_PAGE)
        return f"cp{page}" if page else self.parent_encoding

    def _read(self, name: str) -> bytes:
        path = [*self.path, name]
        return bytes(self.file.openstream(path).read()) if self.file.exists(path) else b""


def read_msg(content: bytes, limits: Limits) -> Extracted:
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        return _read(Folder(file, (), _TOP_HEADER), Budget.of(limits))


def _read(message: Folder, budget: Budget) -> Extracted:
    address = message.text(Property.SENDER_SMTP_ADDRESS, Property.SENDER_ADDRESS)
    headers = {
        "From": _person(message.text(Property.SENDER_NAME), address),
        "To": _recipients(message, _TO) or message.text(Property.DISPLAY_TO),
        "Cc": _recipients(message, _CC) or message.text(Property.DISPLAY_CC),
        "Date": _date(message),
    }
    attachments = [it for folder in message.children("__attach") for it in _attachment(folder)]
    subject = message.text(Property.SUBJECT)
    return mail.read(mail.Mail(subject, headers, [_body(message, budget)], attachments), budget)


def _person(name: str, address: str) -> str:
    """Inside a company, the address may be a directory path, which tells a reader nothing."""
    if "@" not in address or name in ("", address):
        return name or address
    return f"{name} <{address}>"


def _recipients(message: Folder, kind: int) -> str:
    return ", ".join(
        _person(it.text(Property.NAME), it.text(Property.SMTP_ADDRESS, Property.ADDRESS))
        for it in message.children("__recip")
        if it.numbers.get(Property.RECIPIENT_TYPE) == kind
    )


def _date(message: Folder) -> str:
    ticks = message.numbers.get(Property.SENT) or message.numbers.get(Property.RECEIVED)
    with suppress(OverflowError):
        return format_datetime(_EPOCH + timedelta(microseconds=ticks // 10)) if ticks else ""
    return ""


def _body(message: Folder, budget: Budget) -> Extracted:
    """Outlook often keeps the formatted text only as RTF, which shows what is struck out."""
    if html := _html(message):
        found = web.blocks_of(html)
        if mail.has_text(found):
            return found
    text = message.text(Property.BODY).strip("\n")
    if packed := message.stream(Property.RTF):
        # Where the RTF is damaged, the plain text still serves.
        with suppress(Exception) if text.strip() else nullcontext():
            source = compressed_rtf.decompress(packed)
            if not text.strip() or _TELLING_RTF.search(source):
                return rtf.read_rtf(source, budget)
    return Extracted([Block(text)])


def _html(message: Folder) -> str:
    if content := message.stream(Property.HTML).rstrip(b"\0"):
        page = message.numbers.get(Property.INTERNET_CODE_PAGE)
        declared = decoding.declared_in(content) or (f"cp{page}" if page else None)
        return decoding.detect(content, declared=declared).text
    return message.text(Property.HTML)


def _attachment(folder: Folder) -> list[Member]:
    name = folder.text(Property.FILE_NAME, Property.SHORT_FILE_NAME, Property.NAME)
    embedded = Folder(folder.file, (*folder.path, _EMBEDDED), _EMBEDDED_HEADER, folder.encoding)
    if embedded.numbers or embedded.text(Property.SUBJECT, Property.BODY):
        return [Member(name or mail.FORWARDED, partial(_read, embedded))]
    if not (content := folder.stream(Property.DATA)):
        return [Member(name or "unnamed", _refuse)]
    is_inline = bool(folder.text(Property.CONTENT_ID))
    return mail.attachment(name or "unnamed", content, is_inline=is_inline)


def _refuse(budget: Budget) -> Extracted:
    raise Unreadable("It is empty, a link or an embedded object.")

"""Internet mail: one message in an eml file, or many in an mbox."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, InvalidBase64LengthDefect
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.policy import EmailPolicy
from functools import partial
from typing import Any, cast

from apps.core.errors import AppError
from apps.formats import decoding
from apps.formats.documents import file_types, plain, web
from apps.formats.documents.bundles import mail, members
from apps.formats.documents.bundles.budget import Budget
from apps.formats.documents.bundles.members import Member
from apps.formats.documents.extract import naming_failures
from apps.formats.documents.types import Block, Extracted, Limits

_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_BODIES = ("text/plain", "text/html")
_MESSAGES = ("message/rfc822", "message/global")
_UNREAD = re.compile(r"application/((x-)?(pkcs7|pgp)-signature|applefile)")
_CUT_OFF = (CloseBoundaryNotFoundDefect, InvalidBase64LengthDefect)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<!^--) \n>*(?=.)", re.MULTILINE)


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        """Older programs write accents into headers unencoded, and not always in UTF-8."""
        if not value.isascii():
            value = decoding.detect(value.encode(errors="surrogateescape")).text
        return super().header_fetch_parse(name, value.strip())


# Every header is taken as text, since the parsers of addresses drop or refuse malformed ones.
_POLICY = _Policy(header_factory=HeaderRegistry(use_default_map=False))


def read_eml(content: bytes, limits: Limits) -> Extracted:
    return _read(_parsed(_as_sent(content)), Budget.of(limits))


def read_mbox(content: bytes, limits: Limits) -> Extracted:
    budget = Budget.of(limits)
    sources = list(filter(bytes.strip, file_types.MBOX_SEPARATOR.split(_as_sent(content))))
    found = [_in_mailbox(source, number, budget) for number, source in enumerate(sources, 1)]
    return Extracted(
        [block for message in found for block in message.blocks],
        members.bounded([warning for message in found for warning in message.warnings]),
        title=found[0].title if len(found) == 1 else "",
    )


def _in_mailbox(source: bytes, number: int, budget: Budget) -> Extracted:
    try:
        with naming_failures("eml", budget):
            found = _read(_parsed(_ESCAPED_FROM.sub(rb"\1", source)), budget)
    except AppError as error:
        return Extracted([], [f"Message {number} was not read. {error.message}"])
    name = f"“{found.title}”" if found.title else f"message {number}"
    return replace(found, warnings=[f"In {name}: {warning}" for warning in found.warnings])


def _as_sent(content: bytes) -> bytes:
    """Without what an editor adds when it saves a mail."""
    if b"\0" in content[:4]:
        content = decoding.detect(content).text.encode()
    return content.removeprefix(b"\xef\xbb\xbf").lstrip()


def _parsed(source: bytes) -> Message:
    return message_from_bytes(source, policy=_POLICY)


def _read(message: Message, budget: Budget) -> Extracted:
    parts = list(_parts(message))
    headers = {name: ", ".join(message.get_all(name, [])) for name in _SHOWN_HEADERS}
    body = [part for part in parts if isinstance(part, Extracted)]
    if any(isinstance(it, _CUT_OFF) for part in message.walk() for it in part.defects):
        body.append(Extracted([], ["The message is cut off, so its end may be missing."]))
    attachments = [part for part in parts if isinstance(part, Member)]
    return mail.read(mail.Mail(message.get("Subject", ""), headers, body, attachments), budget)


def _parts(part: Message) -> Iterator[Extracted | Member]:
    """The texts of the body, and the attachments, still unread."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted" or part.get_param("smime-type") == "enveloped-data":
        yield Extracted([], [mail.ENCRYPTED])
    elif kind in _MESSAGES:
        yield Member(part.get_filename() or mail.FORWARDED, partial(_read_forwarded, part))
    elif part.is_multipart():
        yield from _multipart(part)
    elif _is_body(part):
        yield _body(part)
    elif not _UNREAD.fullmatch(kind):
        name = part.get_filename() or f"unnamed{mimetypes.guess_extension(kind) or ''}"
        is_inline = part.get_content_disposition() != "attachment"
        yield from mail.attachment(name, _file(part), is_inline=is_inline)


def _multipart(part: Message) -> Iterator[Extracted | Member]:
    children = cast(list[Message], part.get_payload())
    if part.get_content_type() == "multipart/alternative":
        yield from _best(children)
    elif part.get_content_type() == "message/delivery-status":
        lines = (f"{name}: {value}" for child in children for name, value in child.items())
        yield Extracted([Block("\n".join(lines))])
    else:
        for child in children:
            if part.get_content_subtype() == "related" and child.get_content_maintype() == "image":
                del child["Content-Disposition"]  # It is shown in the text, whatever this says.
            yield from _parts(child)


def _best(alternatives: list[Message]) -> Iterator[Extracted | Member]:
    """The richest that has text: only HTML shows what is struck out, or in which column."""
    texts = [it for it in alternatives if it.is_multipart() or _is_body(it)]
    parts: list[Extracted | Member] = []
    for alternative in sorted(texts, key=lambda it: it.get_content_type() == "text/plain"):
        parts = [*(it for it in parts if isinstance(it, Member)), *_parts(alternative)]
        if any(isinstance(it, Extracted) and mail.has_text(it) for it in parts):
            break
    yield from parts
    for other in alternatives:
        if other not in texts and (
            other.get_filename() or other.get_content_subtype() == "calendar"
        ):
            yield from _parts(other)


def _is_body(part: Message) -> bool:
    # A multipart whose boundary never comes is left whole by the parser.
    is_text = part.get_content_type() in _BODIES or part.get_content_maintype() == "multipart"
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _body(part: Message) -> Extracted:
    content, is_html = _content(part), part.get_content_subtype() == "html"
    declared = part.get_content_charset() or (decoding.declared_in(content) if is_html else None)
    try:
        text, warnings = plain.decoded(content, declared)
    except AppError:
        return Extracted([], ["A part of the message is damaged or binary, and was not read."])
    if str(part.get_param("format")).lower() == "flowed":
        text = _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    found = web.blocks_of(text) if is_html else Extracted([Block(text.strip("\n"))])
    return replace(found, warnings=[*warnings, *found.warnings])


def _file(part: Message) -> bytes:
    """A text file's character set is known only here, so it is handed on as UTF-8."""
    content, declared = _content(part), part.get_content_charset()
    if declared and part.get_content_maintype() == "text" and b"\0" not in content:
        with suppress(AppError):
            return decoding.detect(content, declared=declared).text.encode()
    return content


def _content(part: Message) -> bytes:
    content = cast(bytes, part.get_payload(decode=True))
    # Base64 that is cut off one letter into a group comes back as it was.
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        return base64.b64decode(content.rstrip(b"= \t")[:-1])
    return content


def _read_forwarded(part: Message, budget: Budget) -> Extracted:
    [message] = cast(list[Message], part.get_payload())
    # The standard forbids this encoding of a message, so the parser does not undo it.
    if part.get("Content-Transfer-Encoding", "").lower() == "base64":
        message = _parsed(base64.b64decode(str(message.get_payload())))
    return _read(message, budget)

"""A mail as a document, whichever kind of file it came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from apps.core.text import one_line
from apps.formats.documents.bundles import members
from apps.formats.documents.bundles.budget import Budget
from apps.formats.documents.bundles.members import Member
from apps.formats.documents.file_types import LARGEST_LOGO_BYTES, is_image
from apps.formats.documents.types import Block, Extracted, Kind

FORWARDED = "Forwarded message"
ENCRYPTED = "The message is encrypted, so its text was not read."


@dataclass(frozen=True)
class Mail:
    subject: str
    # From, To, Cc and Date.
    headers: Mapping[str, str]
    body: Sequence[Extracted]
    attachments: Sequence[Member]


def read(mail: Mail, budget: Budget) -> Extracted:
    subject = one_line(mail.subject)
    lines = [f"{name}: {text}" for name, it in mail.headers.items() if (text := one_line(it))]
    attached = members.read_all(mail.attachments, budget, label="Attachment: ")
    parts = [*mail.body, attached]
    blocks = [
        Block(subject, Kind.HEADING),
        Block("\n".join(lines)),
        *members.lowered(block for part in parts for block in part.blocks),
    ]
    warnings = [warning for part in parts for warning in part.warnings]
    return Extracted(blocks, members.bounded(warnings), title=subject)


def attachment(name: str, content: bytes, *, is_inline: bool) -> list[Member]:
    """None for a small picture in the text, such as the logo in a signature."""
    if is_inline and len(content) <= LARGEST_LOGO_BYTES and is_image(content):
        return []
    return [Member(name, partial(members.read_file, name, content))]


def has_text(part: Extracted) -> bool:
    return any(block.text.strip() for block in part.blocks)

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from typing import Any

from apps.core.errors import Invalid

CELL_SEPARATOR = " | "
# The code of an error for a file that is of no type that can be read.
UNSUPPORTED = "unsupported_file"

_BACKTICKS = re.compile("`+")


class Unreadable(Invalid):
    """The file gives no text, for a reason that its owner can act on."""

    code = "unreadable"


@dataclass(frozen=True)
class Limits:
    unpacked_mb: int
    pages: int
    seconds: float
    memory_mb: int


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    TABLE = "table"
    CODE = "code"
    NOTE = "note"


@dataclass(frozen=True)
class Block:
    """One part of a document, in the form that every format is read into.

    A heading with no text only ends the sections at its level and below. A table has a row on
    each line. A note, such as a footnote or a comment, follows the block that it is about.
    """

    text: str
    kind: Kind = Kind.PARAGRAPH
    # A heading's or a list item's depth, from 1.
    level: int = 1
    # An item's number or bullet, or what a note is: "2.1", "-", "Footnote 3", "Comment by Ana".
    label: str = ""
    page: int | None = None
    # It is a further piece of the block before it. See `pieces`.
    continues: bool = False

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Block":
        return replace(cls(**fields), kind=Kind(fields["kind"]))

    @property
    def written(self) -> str:
        match self.kind:
            case Kind.HEADING:
                return self.text and f"{'#' * self.level} {self.text}"
            case Kind.ITEM:
                return "  " * (self.level - 1) + f"{self.label} {self.text}".lstrip()
            case Kind.CODE:
                return fenced(self.text)
            case Kind.NOTE:
                return f"{self.label}: {self.text}"
        return self.text


@dataclass(frozen=True)
class Extracted:
    blocks: list[Block]
    warnings: list[str] = field(default_factory=list)
    file_type: str = ""
    # What the document calls itself, if it does.
    title: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(paragraphs_of(self.blocks))


def paragraphs_of(blocks: Iterable[Block]) -> Iterator[str]:
    """Each block as it is written, and the items of a list together."""
    shown = (block for block in blocks if block.text)
    for is_list, run in groupby(shown, key=lambda block: block.kind == Kind.ITEM):
        texts = [block.written for block in run]
        yield from ["\n".join(texts)] if is_list else texts


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    return f"{fence}\n{code}\n{fence}"


def check_page_count(count: int, limits: Limits) -> None:
    if count > limits.pages:
        raise Unreadable(f"The file has {count:,} pages; the limit is {limits.pages:,}.")

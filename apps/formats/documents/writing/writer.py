"""Collects text into blocks, and keeps notes until the block that they are about has ended."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby

from apps.core.text import one_line
from apps.formats.documents.left_out import STRUCK, listed
from apps.formats.documents.types import Block, Extracted, Kind
from apps.formats.documents.writing import scripts, titles
from apps.formats.documents.writing.notes import with_typed_notes
from apps.formats.documents.writing.scripts import Run, Script

BULLET = "-"
COMMENT = "Comment"
SPEAKER_NOTES = "Speaker notes"
PARAGRAPH = Block("")
CODE_LINE = Block("", Kind.CODE, level=0)

_DEEPEST_LEVEL = 10
_PAGE_NUMBER = re.compile(r"\W*\d{1,3}\W*")
_BLANK_LINES = re.compile(r"\n{3,}")


@dataclass(frozen=True)
class Look:
    """The formatting that changes what text means."""

    script: Script = Script.NONE
    # The warning to give, if the text is to be left out.
    omission: str = ""


PLAIN = Look()


class Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.title = ""
        self.is_margin = False
        # The block that the text being written will become.
        self.shape = PARAGRAPH
        self.is_title = False
        self._is_struck = False
        self._runs: list[Run] = []
        self._waiting: list[Block] = []
        # Each warning, with the names of the things that it is about.
        self._warnings: dict[str, list[str]] = {}

    def write(self, text: str | None, look: Look = PLAIN) -> None:
        if text and look.omission and text.strip():
            self.warn(look.omission)
            self._is_struck |= look.omission == STRUCK
        elif text:
            self._runs.append((text, look.script))

    def warn(self, warning: str, name: str = "") -> None:
        self._warnings.setdefault(warning, []).extend(filter(None, [one_line(name)[:80]]))

    def end(self) -> None:
        """Ends the paragraph. An item's later paragraphs do not repeat its label."""
        if (text := self._take_text()).strip():
            self.blocks.append(_filled(self.shape, text))
            if self.is_title and not self.title:
                self.title = text
            self.shape = replace(self.shape, label="")
        elif self._is_struck and self.shape.kind == Kind.HEADING:
            # What stood under a struck heading does not belong to the section before it.
            self.blocks.append(replace(self.shape, label=""))
        self._is_struck = False
        self.blocks += self._waiting
        self._waiting = []

    def add(self, *blocks: Block) -> None:
        self.end()
        self.blocks += blocks

    def follow_with(self, blocks: Iterable[Block]) -> None:
        """For what is anchored in mid-sentence, such as a text box."""
        self._waiting += blocks

    @contextmanager
    def within(self, shape: Block, *, is_title: bool = False) -> Iterator[None]:
        self.end()
        outer = self.shape, self.is_title
        self.shape, self.is_title = shape, is_title
        yield
        self.end()
        self.shape, self.is_title = outer

    @contextmanager
    def apart(self) -> Iterator[list[Block]]:
        """Gives the blocks written meanwhile, such as a cell's, without placing them."""
        outer = self.blocks, self.shape, self._runs, self._waiting
        self.blocks, self.shape, self._runs, self._waiting = [], PARAGRAPH, [], []
        yield self.blocks
        self.end()
        self.blocks, self.shape, self._runs, self._waiting = outer

    @contextmanager
    def margins(self) -> Iterator[None]:
        """For headers and footers. Each comes once, at the end and under no heading."""
        self.title = self._title()
        self.is_margin = True
        with self.apart() as blocks:
            yield
        self.is_margin = False
        if kept := [it for it in dict.fromkeys(blocks) if not _PAGE_NUMBER.fullmatch(it.text)]:
            self.add(heading(1), *kept)

    @contextmanager
    def slide(self, number: int) -> Iterator[None]:
        """Its title comes first. Without one, it still ends the last slide's section."""
        with self.apart() as blocks:
            yield
        title = next((it for it in blocks if it.kind == Kind.HEADING), heading(1))
        rest = (it for it in blocks if it is not title)
        self.add(*(replace(block, page=number) for block in (title, *rest)))

    def note(self, label: str, blocks: Iterable[Block]) -> None:
        texts, notes = split_notes(blocks)
        if text := "\n".join(texts):
            self._waiting.append(Block(text, Kind.NOTE, label=label))
        self._waiting += notes

    def footnote(self, mark: str, blocks: Iterable[Block], kind: str = scripts.FOOTNOTE) -> None:
        self.write(f" {scripts.note_reference(mark, kind)}")
        self.note(scripts.note_label(mark, kind), blocks)

    def comment(self, author: str | None, blocks: Iterable[Block]) -> None:
        self.note(f"{COMMENT} by {one_line(author)}" if author else COMMENT, blocks)

    def finished(self) -> Extracted:
        self.end()
        warnings = [_naming(warning, names) for warning, names in self._warnings.items()]
        blocks = with_typed_notes(list(_with_code_joined(self.blocks)))
        return Extracted(list(blocks), warnings, title=self._title())

    def _title(self) -> str:
        return titles.stated(one_line(self.title)) or titles.opening_heading(self.blocks)

    def _take_text(self) -> str:
        text, self._runs = scripts.joined(self._runs).replace("\xad", ""), []
        if self.shape.kind == Kind.CODE:
            return text
        return _BLANK_LINES.sub("\n\n", "\n".join(map(one_line, text.split("\n")))).strip()


def heading(level: int, label: str = "") -> Block:
    return Block("", Kind.HEADING, min(max(level, 1), _DEEPEST_LEVEL), label)


def item(level: int, label: str) -> Block:
    return Block("", Kind.ITEM, min(max(level, 1), _DEEPEST_LEVEL), label)


def check_box(is_checked: bool) -> str:
    return " ☒ " if is_checked else " ☐ "


def split_notes(blocks: Iterable[Block]) -> tuple[list[str], list[Block]]:
    """The blocks' texts, for where they must become one, and the notes among them."""
    texts, notes = [], []
    for block in blocks:
        if block.kind == Kind.NOTE:
            notes.append(block)
        elif block.text:
            texts.append(f"{block.label} {block.text}".lstrip())
    return texts, notes


def _filled(shape: Block, text: str) -> Block:
    if shape.kind == Kind.HEADING:
        return replace(shape, text=one_line(f"{shape.label} {text}"), label="")
    return replace(shape, text=text)


def _with_code_joined(blocks: list[Block]) -> Iterator[Block]:
    """A word processor has a paragraph for each line of code."""
    for is_line, run in groupby(blocks, key=lambda it: it.level == CODE_LINE.level):
        parts = list(run)
        yield from [Block("\n".join(it.text for it in parts), Kind.CODE)] if is_line else parts


def _naming(warning: str, names: list[str]) -> str:
    return f"{warning[:-1]}: {listed(names)}." if names else warning

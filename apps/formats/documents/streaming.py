"""Reads a file block by block. Text, delimited tables and JSON Lines are never held whole."""

import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from apps.core.errors import Invalid
from apps.formats import decoding, tables
from apps.formats.documents import extract, file_types, pieces, plain, tabular
from apps.formats.documents.types import Block, Extracted, Limits, Unreadable

# A smaller file is read whole, and a larger one is known by this much of its start and end.
_WHOLE_BYTES = 1024 * 1024
_CHARACTERS_AT_ONCE = 256 * 1024


@dataclass(frozen=True)
class Stream:
    # With no blocks.
    facts: Extracted
    # As `pieces.in_pieces` gives them.
    blocks: Iterator[Block]

    @classmethod
    def of(cls, whole: Extracted) -> "Stream":
        return cls(replace(whole, blocks=[]), pieces.in_pieces(whole.blocks))


def stream(file: IO[bytes], extension: str, limits: Limits) -> Stream:
    """Like `extract`, except that the error may come with any block."""
    with extract.naming_failures(extension, limits):
        found = _streamed(file, _long_text_type(file, extension, limits))
    if found is None:
        file.seek(0)
        found = Stream.of(extract.extract(file.read(), extension, limits))
    return replace(found, blocks=_checked(found, limits))


def _long_text_type(file: IO[bytes], extension: str, limits: Limits) -> str | None:
    size = file.seek(0, io.SEEK_END)
    if size <= _WHOLE_BYTES:
        return None
    file.seek(size - _WHOLE_BYTES // 2)
    end = file.read()
    file.seek(0)
    ends = file.read(_WHOLE_BYTES // 2) + end
    is_plain = file_types.is_plain(ends, extension)
    return file_types.identify(ends, extension, limits) if is_plain else None


def _streamed(file: IO[bytes], file_type: str | None) -> Stream | None:
    if file_type is None:
        return None
    with plain.refusing_binary():
        source = decoding.detect_in_file(file)
    facts = Extracted([], source.warnings, file_type)
    if file_type == "txt":
        return Stream(facts, _text(source))
    if file_type == "json":
        return Stream(facts, _json_lines(source)) if _is_json_lines(source) else None
    try:
        # A first pass, since blocks that have been given cannot be taken back.
        deque(tables.delimited_rows(source.lines()), maxlen=0)
    except Invalid as error:
        warnings = [*facts.warnings, plain.no_table_warning(error)]
        runs = (Block(text, continues=at > 0) for at, text in enumerate(source.texts()))
        return Stream(replace(facts, warnings=warnings), runs)
    return Stream(facts, tabular.blocks_of(tables.delimited_rows(source.lines())))


def _text(source: decoding.TextFile) -> Iterator[Block]:
    held, continues = "", False
    for text in source.texts():
        held += text
        if len(held) < _CHARACTERS_AT_ONCE:
            continue
        end = pieces.best_break(held, len(held) // 2, len(held) - 2)
        is_between_paragraphs = held.startswith("\n\n", end)
        # A heading is known by the empty line after it.
        end += 2 * is_between_paragraphs
        *blocks, last = _text_blocks(held[:end], continues)
        yield from blocks
        yield replace(last, text=last.text.rstrip("\n")) if is_between_paragraphs else last
        held, continues = held[end:], not is_between_paragraphs
    yield from _text_blocks(held, continues)


def _text_blocks(text: str, continues: bool) -> list[Block]:
    first, *rest = plain.text_blocks(text)
    return [replace(first, continues=continues), *rest]


def _is_json_lines(source: decoding.TextFile) -> bool:
    try:
        deque(_json_lines(source), maxlen=0)
    except (ValueError, RecursionError):
        return False
    return True


def _json_lines(source: decoding.TextFile) -> Iterator[Block]:
    return (Block(record) for line in source.lines() for record in plain.json_records(line))


def _checked(found: Stream, limits: Limits) -> Iterator[Block]:
    """A table's text repeats its headers in every row, so it can be many times the file."""
    size, has_text, is_open = 0, False, False
    with extract.naming_failures(found.facts.file_type, limits):
        for block in pieces.in_pieces(map(extract.cleaned, found.blocks)):
            size += len(block.text)
            if size > limits.unpacked_mb << 20:
                raise Unreadable(f"The file's text is over the limit of {limits.unpacked_mb:,} MB.")
            has_text = has_text or extract.has_text(block)
            continues = block.continues and is_open
            if is_open := continues or extract.is_kept(block):
                yield replace(block, continues=continues)
    if not has_text:
        raise Unreadable(extract.NO_TEXT)

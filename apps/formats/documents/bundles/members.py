"""Reads the files inside a file with the ordinary readers, each under a heading of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath

from apps.core.errors import AppError
from apps.core.text import one_line
from apps.formats.documents.bundles.budget import Budget
from apps.formats.documents.extract import extract, naming_failures
from apps.formats.documents.types import Block, Extracted, Kind

_MOST_WARNINGS = 20
_LONGEST_NAME = 160


@dataclass(frozen=True)
class Member:
    name: str
    read: Callable[[Budget], Extracted]


def read_file(name: str, content: bytes, budget: Budget) -> Extracted:
    found = extract(content, extension_of(name), budget.admit(content))
    budget.spent.pages += max(block.page or 0 for block in found.blocks)
    return found


def read_all(
    members: Iterable[Member], budget: Budget, *, label: str = "", is_counted: bool = False
) -> Extracted:
    """A member that cannot be read is named in a warning, and the others are still read."""
    blocks: list[Block] = []
    warnings: list[str] = []
    for member in members:
        name = _shortened(one_line(member.name))
        try:
            with naming_failures(extension_of(name), budget):
                found = member.read(budget.inside(is_counted=is_counted))
        except AppError as error:
            warnings.append(f"“{name}” was not read. {error.message}")
        else:
            blocks += _under(f"{label}{name}", found.blocks)
            warnings += [f"In “{name}”: {warning}" for warning in found.warnings]
    return Extracted(blocks, warnings)


def lowered(blocks: Iterable[Block]) -> list[Block]:
    """With every heading one level further down."""
    return [replace(it, level=it.level + 1) if it.kind == Kind.HEADING else it for it in blocks]


def bounded(warnings: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(warnings))
    if len(distinct) <= _MOST_WARNINGS:
        return distinct
    shown = distinct[: _MOST_WARNINGS - 1]
    return [*shown, f"There are {len(distinct) - len(shown):,} more warnings like these."]


def extension_of(name: str) -> str:
    return PurePosixPath(name.strip()).suffix.removeprefix(".").lower()


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"


def _under(name: str, blocks: Sequence[Block]) -> Iterator[Block]:
    """A page number goes into the heading, since it is the member's and not the whole file's."""
    has_pages = any((block.page or 0) > 1 for block in blocks)
    above: list[Block] = []
    for page, run in groupby(lowered(blocks), key=lambda it: it.page if has_pages else None):
        yield Block(f"{name}, page {page}" if page else name, Kind.HEADING)
        for index, block in enumerate(replace(it, page=None) for it in run):
            if block.kind == Kind.HEADING:
                above = [heading for heading in above if heading.level < block.level]
            if index == 0:
                yield from above
            if block.kind == Kind.HEADING:
                above.append(block)
            yield block

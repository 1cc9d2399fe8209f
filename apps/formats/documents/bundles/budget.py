"""One set of limits for a file and for everything that is packed inside it."""

import io
import zipfile
from dataclasses import dataclass, field, replace
from typing import Self

from apps.core.errors import TooLarge
from apps.formats import containers
from apps.formats.documents.types import Limits, Unreadable

MOST_LEVELS = 5


@dataclass
class Spent:
    unpacked_bytes: int = 0
    entries: int = 0
    pages: int = 0


@dataclass(frozen=True)
class Budget(Limits):
    """`pages` is what was left on the way in. Time and memory are the process's to count."""

    page_limit: int = 0
    depth: int = 0
    # The file at hand was counted with the archive that holds it.
    is_counted: bool = False
    spent: Spent = field(default_factory=Spent)

    @classmethod
    def of(cls, limits: Limits) -> Self:
        return limits if isinstance(limits, cls) else cls(**vars(limits), page_limit=limits.pages)

    def inside(self, *, is_counted: bool = False) -> Self:
        if self.depth >= MOST_LEVELS:
            raise Unreadable(f"The file is nested deeper than the limit of {MOST_LEVELS} levels.")
        pages = self.page_limit - self.spent.pages
        return replace(self, depth=self.depth + 1, pages=pages, is_counted=is_counted)

    def admit(self, content: bytes) -> Self:
        """Counts all that a ZIP unpacks to, inner ones too, before any of it is read as text."""
        if self.is_counted or not containers.is_zip(content):
            return self
        total = replace(self.spent)
        self._count(content, total, self.depth)
        self.spent.unpacked_bytes, self.spent.entries = total.unpacked_bytes, total.entries
        return replace(self, is_counted=True)

    def _count(self, content: bytes, total: Spent, depth: int) -> None:
        archive = zipfile.ZipFile(io.BytesIO(content))
        entries = archive.infolist()
        total.unpacked_bytes += sum(entry.file_size for entry in entries)
        total.entries += len(entries)
        containers.check_size(total.unpacked_bytes, total.entries, self.unpacked_mb)
        for entry in entries if depth < MOST_LEVELS else ():
            try:
                with archive.open(entry) as member:
                    start = member.read(4)
                    if containers.is_zip(start):
                        self._count(start + member.read(entry.file_size), total, depth + 1)
            except (TooLarge, MemoryError):
                raise
            except Exception:
                continue

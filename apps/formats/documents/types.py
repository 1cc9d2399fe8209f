from dataclasses import dataclass, field

from apps.core.errors import Invalid

CELL_SEPARATOR = " | "


class Unreadable(Invalid):
    """The file gives no text, for a reason that its owner can act on."""

    code = "unreadable"


@dataclass(frozen=True)
class Limits:
    unpacked_mb: int
    pages: int
    seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Section:
    """A page, slide, sheet or chapter, with blank lines between its paragraphs."""

    text: str
    page: int | None = None


@dataclass(frozen=True)
class Extracted:
    sections: list[Section]
    warnings: list[str] = field(default_factory=list)
    file_type: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(section.text for section in self.sections)


def check_page_count(count: int, limits: Limits) -> None:
    if count > limits.pages:
        raise Unreadable(f"The file has {count:,} pages; the limit is {limits.pages:,}.")

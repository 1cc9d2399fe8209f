from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# A row and a column, from 1.
Place = tuple[int, int]


class Run(NamedTuple):
    text: str
    # None if the run has no font of its own, and so the cell's.
    is_struck: bool | None = None
    script: str = ""


class Comment(NamedTuple):
    place: Place
    author: str
    text: str


@dataclass
class Layout:
    # The first and the last cell of each range.
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    # Texts in several fonts that the cells themselves do not show.
    runs: dict[Place, tuple[Run, ...]] = field(default_factory=dict)
    unsaved_formulas: list[Place] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)
    # In bytes.
    picture_sizes: list[int] = field(default_factory=list)
    has_objects: bool = False


def unescaped(text: str) -> str:
    return text.replace("_x000D_", "").replace("\r\n", "\n")


def runs_of(rich_text: Iterable[Any]) -> tuple[Run, ...]:
    return tuple(
        Run(unescaped(part))
        if isinstance(part, str)
        else Run(unescaped(part.text), bool(part.font.strike), part.font.vertAlign or "")
        for part in rich_text
    )

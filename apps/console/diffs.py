"""What changed between two versions, word by word."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any, Literal

Piece = tuple[Literal["same", "removed", "added"], str]


def changed_fields(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, list[Piece]]:
    texts = {name: (_as_text(old.get(name)), _as_text(new[name])) for name in new}
    return {
        name.removeprefix("is_").replace("_", " "): word_diff(before, after)
        for name, (before, after) in texts.items()
        if before != after
    }


def word_diff(before: str, after: str) -> list[Piece]:
    old, new = re.findall(r"\S+\s*|\s+", before), re.findall(r"\S+\s*|\s+", after)
    pieces: list[Piece] = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(
        a=old, b=new
    ).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += (
            [("same", added)] if change == "equal" else [("removed", removed), ("added", added)]
        )
    return [piece for piece in pieces if piece[1]]


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "".join(f"{item}\n" for item in value)
    return "yes" if value is True else str(value or "")

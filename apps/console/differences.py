"""Two texts, compared word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal

Piece = tuple[Literal["same", "removed", "added"], str]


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

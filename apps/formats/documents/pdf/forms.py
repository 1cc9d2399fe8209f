"""Puts each value of a form beside its label."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from apps.formats.documents.layout.direction import is_right_to_left
from apps.formats.documents.layout.geometry import Box, Span, usual_size
from apps.formats.documents.pdf.characters import Piece

TICKED, UNTICKED = "[x]", "[ ]"

_BLANK = re.compile("[_.…]{3,}|[☐□○]")
# With more than this, looking for every label would take too long.
_MOST_FIELDS = 1000
_DEFAULT_SIZE = 10


@dataclass(frozen=True, slots=True)
class Field(Box):
    value: str
    name: str

    @property
    def is_box(self) -> bool:
        return self.value in (TICKED, UNTICKED)


class _Neighbours(NamedTuple):
    before: Box | None
    after: Box | None
    above: Box | None
    below: Box | None


def without_blanks(pieces: Sequence[Piece], fields: Sequence[Field]) -> list[Piece]:
    """Without the lines and boxes that are printed under fields, to write on."""
    return [
        piece
        for piece in pieces
        if not (
            fields and _BLANK.fullmatch(piece.text) and any(_touch(it, piece.box) for it in fields)
        )
    ]


def with_values(spans: Sequence[Span], fields: Sequence[Field]) -> list[Span]:
    if fields and is_right_to_left("".join(span.text for span in spans)):
        mirrored = _filled([it.mirrored() for it in spans], [it.mirrored() for it in fields])
        return [span.mirrored() for span in mirrored]
    return _filled(spans, fields)


def _filled(spans: Sequence[Span], fields: Sequence[Field]) -> list[Span]:
    size = usual_size(spans) or _DEFAULT_SIZE
    everything = [*spans, *fields] if len(fields) <= _MOST_FIELDS else []
    labelled: dict[Span, list[Field]] = defaultdict(list)
    loose: list[Span] = []
    for field in sorted((it for it in fields if it.value), key=lambda it: (round(it.top), it.left)):
        near = _neighbours(field, everything, size)
        if _is_in_grid(near):
            loose.append(_alone(field, field.value, size))
        elif label := _label(field, near, size):
            labelled[label].append(field)
        else:
            text = _written(field.name, [field])
            loose.append(replace(_alone(field, text, size), is_field=True))
    filled = [_with_fields(span, labelled[span]) if span in labelled else span for span in spans]
    for span in loose:
        earlier = (at for at in reversed(range(len(filled))) if _precedes(filled[at], span))
        filled.insert(next(earlier, -1) + 1, span)
    return filled


def _neighbours(field: Field, everything: Sequence[Box], size: float) -> _Neighbours:
    others = [it for it in everything if it is not field]
    level = [it for it in others if field.top - 2 < it.middle < field.bottom + 2]
    stacked = [it for it in others if it.shares_column(field)]
    before = [it for it in level if it.left < field.left and it.right < field.centre]
    after = [it for it in level if it.left > field.centre]
    above = [
        it for it in stacked if it.middle < field.top + 2 and it.bottom > field.top - 1.6 * size
    ]
    below = [
        it for it in stacked if it.middle > field.bottom and it.top < field.bottom + 1.6 * size
    ]
    return _Neighbours(
        max(before, key=lambda it: it.right, default=None),
        min(after, key=lambda it: it.left, default=None),
        max(above, key=lambda it: (round(it.bottom), -it.left), default=None),
        min(below, key=lambda it: (round(it.top), it.left), default=None),
    )


def _is_in_grid(near: _Neighbours) -> bool:
    """Then it is a cell of a table, and the table's headers are its label."""
    beside, stacked = (near.before, near.after), (near.above, near.below)
    return all(any(isinstance(it, Field) for it in side) for side in (beside, stacked))


def _label(field: Field, near: _Neighbours, size: float) -> Span | None:
    before, after, above, below = (it if isinstance(it, Span) else None for it in near)
    if field.is_box and after and _follows_box(field, before, after, size):
        return after
    is_far = before and field.left - before.right > 3 * size and before.text[-1] not in ":?"
    if above and is_far and abs(above.left - field.left) < size:
        return above
    return before or above or below or after


def _follows_box(box: Field, before: Span | None, after: Span, size: float) -> bool:
    """Whether it is "[ ] Yes [ ] No", and not "Yes [ ] No [ ]"."""
    gap = after.left - box.right
    is_nearer = not before or before.text[-1] in ":?" or gap <= box.left - before.right
    return is_nearer and gap < 2.5 * size


def _with_fields(label: Span, fields: Sequence[Field]) -> Span:
    """The label takes up its fields' room, so that a sentence reads on past them."""
    beside = [it.right for it in fields if it.top < label.middle < it.bottom]
    text = _written(label.text, fields)
    return replace(
        label, text=text, right=max([label.right, *beside]), is_bold=False, is_field=True
    )


def _written(label: str, fields: Sequence[Field]) -> str:
    values = " ".join(field.value for field in fields)
    if len(fields) == 1 and fields[0].is_box:
        return f"{values} {label.rstrip(':')}".strip()
    return f"{label}{': ' if label[-1:].isalnum() else ' '}{values}".strip()


def _alone(field: Field, text: str, size: float) -> Span:
    return Span(
        field.left + 1, field.middle - size / 2, field.right - 1, field.middle + size / 2, text
    )


def _precedes(one: Span, other: Span) -> bool:
    return one.left < other.left if one.is_level_with(other) else one.top < other.top


def _touch(one: Box, other: Box) -> bool:
    return one.shares_column(other) and one.top < other.bottom and other.top < one.bottom

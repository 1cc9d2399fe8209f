"""Walks an RTF document, with its tracked changes accepted."""

import re
from collections import Counter
from dataclasses import dataclass, field

from apps.formats.documents import left_out
from apps.formats.documents.rtf import inserts
from apps.formats.documents.rtf.groups import Group, Word
from apps.formats.documents.rtf.tables import Table
from apps.formats.documents.types import Block
from apps.formats.documents.writing import roles, writer
from apps.formats.documents.writing.scripts import Script
from apps.formats.documents.writing.writer import Look, Writer

# The control words in force, with their numbers.
State = dict[str, int]

_OMISSIONS = {
    **{"deleted": left_out.DELETED, "mvf": left_out.DELETED, "v": left_out.HIDDEN},
    **{"strike": left_out.STRUCK, "striked": left_out.STRUCK},
}
_OF_CHARACTER = {*_OMISSIONS, "super", "sub", "up", "dn"}
_OF_PARAGRAPH = {"s", "outlinelevel", "ilvl", "ls", "intbl"}
_RESETS = {"plain": _OF_CHARACTER, "pard": _OF_PARAGRAPH, "nosupersub": {"super", "sub"}}
_MARGINS = [it + side for it in ("header", "footer") for side in ("", "l", "r", "f")]
_SKIPPED = {
    *("fonttbl", "colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl"),
    *("fldinst", "nonshppict", "nonesttables", "xe", "tc", "pn", "filetbl", "template"),
    *("ftnsep", "ftnsepc", "aftnsep", "aftnsepc", *_MARGINS),
}
_BODY_TEXT_LEVEL = 9
# In half points. Smaller shifts only line text up.
_LEAST_SHIFT = 4


@dataclass
class _Story:
    """The body, a note, a text box or a margin."""

    blocks: list[Block] = field(default_factory=list)
    table: Table = field(default_factory=Table)
    label: str = ""
    # As it was at the last text, for a last paragraph that no \par ends.
    state: State = field(default_factory=dict)


class Document:
    def __init__(self, root: Group, out: Writer) -> None:
        self._root, self._out = root, out
        self._styles: dict[tuple[str, int | None], Group] = {
            (kind, style.words[kind]): style
            for sheet in root.find("stylesheet")
            for style in sheet.groups
            for kind in ("s", "cs")
            if kind in style.words
        }
        self._story = _Story()
        self._note_counts: Counter[str] = Counter()
        self._author = ""

    def read(self) -> None:
        self._out.add(*self._apart(self._root))
        with self._out.margins():
            for margin in self._root.find(*_MARGINS):
                self._out.add(*self._apart(margin))

    def _apart(self, group: Group) -> list[Block]:
        outer, self._story = self._story, _Story()
        with self._out.apart():
            self._contents(group, {})
            self._end_paragraph(self._story.state)
        story, self._story = self._story, outer
        return story.blocks + story.table.take()

    def _contents(self, group: Group, state: State) -> None:
        for item in group.items:
            if isinstance(item, str):
                self._out.write(item, _look(state, item))
                self._story.state = state
            elif isinstance(item, Word):
                state = self._word(item, state)
            elif item.name not in _SKIPPED:
                self._group(item, state)

    def _group(self, group: Group, state: State) -> None:
        match group.name:
            case "listtext" | "pntext":
                label = " ".join(block.text for block in self._apart(group))
                self._story.label = label if _is_number(label) else writer.BULLET
            case "footnote" | "annotation" | "atnauthor":
                self._note(group, state)
            case "mmath" | "moMath" | "moMathPara":
                self._out.write(f" {inserts.equation(group)} ", _look(state))
            case "field" if value := inserts.chosen(group):
                self._out.write(value, _look(state))
            case "shp" | "shpgrp" | "do" | "shppict" | "pict" | "object":
                self._drawing(group)
            case "upr":
                for unicode_form in group.find("ud"):
                    self._contents(unicode_form, state)
            case "nesttableprops":
                self._out.write("\n")
            case name if not group.is_optional or name in ("cs", "fldrslt"):
                self._contents(group, state)

    def _drawing(self, group: Group) -> None:
        is_figure = group.name in ("pict", "object")
        parts = [group] if is_figure else group.find("pict", "shptxt", "dptxbxtext", "shprslt")
        for part in parts:
            if part.name in ("pict", "object"):
                inserts.warn_of(part, self._out)
            elif part.name != "shprslt":
                self._out.follow_with(self._apart(part))

    def _note(self, group: Group, state: State) -> None:
        if group.name == "atnauthor":
            self._author = group.text
        elif group.name == "annotation":
            self._out.comment(self._author, self._apart(group))
        elif (omission := _look(state).omission) != left_out.DELETED:
            kind = "Endnote" if "ftnalt" in group.words else "Footnote"
            self._note_counts[kind] += 1
            if not omission:
                self._out.footnote(str(self._note_counts[kind]), self._apart(group), kind)

    def _word(self, word: Word, state: State) -> State:
        if word.name in ("par", "sect", "cell"):
            self._break(word.name, state)
        elif word.name == "row":
            self._story.table.end_row()
        elif word.name in ("s", "cs"):
            for style in reversed(self._lineage(word)):
                for setting in style.words.items():
                    state = _changed(state, Word(*setting))
        else:
            self._story.table.define(word)
        return _changed(state, word)

    def _lineage(self, word: Word) -> list[Group]:
        """The style, and then those that it is based on."""
        styles: list[Group] = []
        number = word.number
        while (style := self._styles.get((word.name, number))) and style not in styles:
            styles.append(style)
            number = style.words.get("sbasedon")
        return styles

    def _break(self, kind: str, state: State) -> None:
        if kind == "cell":
            self._end_paragraph(state | {"intbl": 1})
            self._story.table.end_cell()
        elif state.get("deleted"):
            self._story.label = ""
        else:
            self._end_paragraph(state)

    def _end_paragraph(self, state: State) -> None:
        story, out = self._story, self._out
        names = [it.text.strip(" ;") for it in self._lineage(Word("s", state.get("s", 0)))]
        stated = state.get("outlinelevel")
        outline = None if stated is None else (stated + 1) % (_BODY_TEXT_LEVEL + 1)
        out.shape = roles.shape(names, outline, state.get("ilvl", 0) + 1, story.label)
        out.is_title = roles.is_title(names)
        out.end()
        out.is_title, story.label = False, ""
        if state.get("intbl") or story.table.is_in_row:
            story.table.cell += out.blocks
        else:
            story.blocks += [*story.table.take(), *out.blocks]
        out.blocks.clear()


def _changed(state: State, word: Word) -> State:
    if word.name in _RESETS:
        return {name: it for name, it in state.items() if name not in _RESETS[word.name]}
    if word.name not in _OF_CHARACTER and word.name not in _OF_PARAGRAPH:
        return state
    if word.name in ("super", "sub"):
        state = _changed(state, Word("nosupersub"))
    return state | {word.name: 1 if word.number is None else word.number}


def _look(state: State, text: str = "") -> Look:
    omission = next((warning for name, warning in _OMISSIONS.items() if state.get(name)), "")
    for name, shift, script in (("super", "up", Script.RAISED), ("sub", "dn", Script.LOWERED)):
        if state.get(name) or (text.isdecimal() and state.get(shift, 0) >= _LEAST_SHIFT):
            return Look(script, omission)
    return Look(omission=omission)


def _is_number(label: str) -> bool:
    """A lone letter is a bullet, such as Word's "o"."""
    return bool(re.search(r"\d|[^\W_].|.[^\W_]", label))

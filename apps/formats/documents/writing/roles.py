"""What a paragraph is, by its style's name, its outline level and its number."""

import re
from collections.abc import Iterable

from apps.formats.documents.types import Block
from apps.formats.documents.writing import writer

# Office and LibreOffice store their own styles' names in English. Other programs translate them.
_HEADING = re.compile(
    r"(?:heading|ü?berschrift|titre|t[ií]?tulo|titolo|kop|rubrik|overskrift|otsikko|nagłówek"
    r"|nadpis|címsor|başlık|заголовок|見出し|标题|標題|제목) ?([1-9])"
)
_TITLES = {"title", "titel", "titre", "título", "titolo", "tytuł", "название", "表題", "标题"}
_CODE = {"code", "code block", "source code", "html preformatted", "preformatted text"}


def is_title(names: Iterable[str]) -> bool:
    """`names` are the style's, and then those of the styles that it is based on."""
    nearest = next((it for it in map(str.lower, names) if it in _TITLES or "sub" in it), "")
    return nearest in _TITLES


def shape(names: list[str], outline: int | None, depth: int = 0, label: str = "") -> Block:
    """`outline` is the stated heading level: 0 for body text, None if it is not stated."""
    if outline is None:
        outline = next(
            (int(it[1]) for name in names if (it := _HEADING.fullmatch(name.lower()))), 0
        )
    if outline or is_title(names):
        return writer.heading(outline, "" if label == writer.BULLET else label)
    if label:
        return writer.item(depth, label)
    is_code = any(name.lower() in _CODE for name in names)
    return writer.CODE_LINE if is_code else writer.PARAGRAPH

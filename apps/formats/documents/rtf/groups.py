"""RTF as a tree of groups, with its text decoded."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apps.formats.documents.writing import symbols

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[\da-fA-F]{2})"
    r"|\\(?P<sign>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "~": " ", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "page": "\n"},
    **dict.fromkeys(["emspace", "enspace", "qmspace", "nestcell"], " "),
    **{sign: sign for sign in "\\{}"},
}
_CODE_PAGES = {
    **{2: "latin-1", 77: "mac-roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950"},
    **{161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257"},
    **{204: "cp1251", 222: "cp874", 238: "cp1250", 254: "cp437", 255: "cp850"},
}


class Word(NamedTuple):
    name: str
    number: int | None = None


@dataclass(eq=False)
class Group:
    items: list["str | Word | Group"] = field(default_factory=list)
    # Marked with \*, for readers to skip if they do not know it.
    is_optional: bool = False

    @property
    def name(self) -> str:
        return self.items[0].name if self.items and isinstance(self.items[0], Word) else ""

    @property
    def text(self) -> str:
        return "".join(item for item in self.items if isinstance(item, str))

    @property
    def words(self) -> dict[str, int | None]:
        return {item.name: item.number for item in self.items if isinstance(item, Word)}

    @property
    def groups(self) -> list["Group"]:
        return [item for item in self.items if isinstance(item, Group)]

    def find(self, *names: str) -> Iterator["Group"]:
        """The outermost groups of these names, at any depth."""
        for group in self.groups:
            yield from [group] if group.name in names else group.find(*names)


@dataclass
class _Open:
    group: Group
    font: int | None = None
    # How many characters follow each \u, for readers that know no Unicode.
    stand_ins: int = 1


class _Parser:
    def __init__(self) -> None:
        self.stack = [_Open(Group())]
        self._code_page = "cp1252"
        self._default_font: int | None = None
        self._code_pages: dict[int | None, str] = {}
        self._font_names: dict[int | None, str] = {}
        self._bytes = bytearray()
        self._to_skip = 0

    def take(self, token: re.Match[str]) -> None:
        if token["byte"] or token["text"]:
            self._text(token)
            return
        self.flush()
        self._to_skip = 0
        top = self.stack[-1]
        if token["brace"] == "{":
            self.stack.append(replace(top, group=Group()))
            top.group.items.append(self.stack[-1].group)
        elif token["brace"]:
            del self.stack[max(len(self.stack) - 1, 1) :]
        elif token["sign"] == "*":
            top.group.is_optional |= not top.group.items
        else:
            name = token["word"] or ("par" if token["sign"] in "\r\n" else token["sign"])
            self._word(Word(name, int(token["number"]) if token["number"] else None))

    def flush(self) -> None:
        if self._bytes:
            code_page = self._code_pages.get(self.stack[-1].font, self._code_page)
            text, self._bytes = self._bytes.decode(code_page, "replace"), bytearray()
            self._add(text)

    def _text(self, token: re.Match[str]) -> None:
        text = token["text"] or chr(int(token["byte"], 16))
        text, self._to_skip = text[self._to_skip :], max(self._to_skip - len(text), 0)
        # The second byte of a character may be written as a plain letter.
        if token["byte"] or text.isascii():
            self._bytes += text.encode("latin-1")
        else:
            self.flush()
            self._add(text)

    def _add(self, text: str) -> None:
        top = self.stack[-1]
        if any(it.group.name == "fonttbl" for it in self.stack[-2:]):
            self._font_names.setdefault(top.font, text.strip(" ;"))
        elif "stylesheet" not in (it.group.name for it in self.stack[-2:]):
            text = symbols.shown(text, self._font_names.get(top.font, ""))
        items = top.group.items
        # A character past the first plane is written as two surrogates.
        if "\udc00" <= text[:1] <= "\udfff" and items and isinstance(items[-1], str):
            pair = f"{items.pop()}{text}".encode("utf-16", "surrogatepass")
            text = pair.decode("utf-16", "replace")
        items.append(text)

    def _code_page_of(self, character_set: int) -> str:
        # Word leaves a Western font in force over East Asian text.
        is_western = character_set == 0 and self._code_page.startswith("cp125")
        return "cp1252" if is_western else _CODE_PAGES.get(character_set, self._code_page)

    def _word(self, word: Word) -> None:
        top = self.stack[-1]
        match word:
            case Word("u", int(code)):
                self._add(chr(code % 0x10000))
                self._to_skip = top.stand_ins
            case Word("uc", int(count)):
                top.stand_ins = max(count, 0)
            case Word("ansicpg", int(number)):
                self._code_page = _known(f"cp{number}") or self._code_page
            case Word("fcharset", int(number)):
                self._code_pages[top.font] = self._code_page_of(number)
            case Word("deff", number):
                self._default_font = top.font = number
            case Word("f" | "plain" as name, number):
                top.font = number if name == "f" else self._default_font
                top.group.items.append(word)
            case _:
                top.group.items.append(_CHARACTERS.get(word.name, word))


def parse(source: str) -> Group:
    parser, position = _Parser(), 0
    while token := _TOKEN.search(source, position):
        position = token.end() + (
            max(int(token["number"] or 0), 0) if token["word"] == "bin" else 0
        )
        parser.take(token)
    parser.flush()
    return parser.stack[0].group


def _known(code_page: str) -> str:
    try:
        return codecs.lookup(code_page).name
    except LookupError:
        return ""

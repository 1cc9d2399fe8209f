"""Bytes to text, in whichever common encoding they were saved."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

from apps.core.errors import Invalid
from apps.core.text import clean

_UNICODE = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# With every encoding that chardet knows, rare ones take short Windows-1252 files for their own.
_LEGACY = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "koi8-r", "cp866", "mac-roman"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "gb18030", "big5hkscs", "cp949"),
)
# Wrong guesses seldom score above this. Right ones often score below it, in tables and short texts.
_SURE = 0.25
_PLAIN = re.compile(rb"[\t-\r -~]*")
_CONTEXT_BYTES = 4000
_SAMPLE_BYTES = 256 * 1024
_BYTES_AT_ONCE = 64 * 1024
# As in browsers, these labels mean the wider Windows encodings that files really use.
_MEANT = {"iso8859-1": "cp1252", "shift_jis_2004": "cp932", "euc_kr": "cp949"}
_DECLARATION = re.compile(rb"<(?:meta|\?xml)[^>]*?(?:charset|encoding)=[\"']?([\w-]+)", re.I)
# Programs claim these without looking, and detection finds them where they are true.
_CLAIMED = ("ascii", "utf-8")
_CONTROL = re.compile(r"[\0-\6\x0e-\x19]")
_OPENING_CHARACTERS = 1000
_MOST_OPENING_CONTROLS = 8


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    # Some characters may be wrong.
    is_doubtful: bool = False

    @property
    def warnings(self) -> list[str]:
        doubt = (
            f"The encoding is uncertain, and was read as {self.encoding}."
            " If characters look wrong, save the file as UTF-8."
        )
        return [doubt] if self.is_doubtful else []


@dataclass(frozen=True)
class TextFile:
    """Each reading starts again from the top, and gives the text as `detect` would."""

    file: IO[bytes]
    encoding: str
    warnings: list[str]

    def texts(self) -> Iterator[str]:
        self.file.seek(0)
        held = ""
        stretches = iter(partial(self.file.read, _BYTES_AT_ONCE), b"")
        for text in codecs.iterdecode(stretches, self.encoding, "replace"):
            text = held + text
            # What these mean depends on what follows.
            end = max(len(text.rstrip("\r\x1a")), len(text) - 3)
            held = text[end:]
            yield _tidied(text[:end])
        yield _tidied(held).removesuffix("\x1a")

    def lines(self) -> Iterator[str]:
        unfinished: list[str] = []
        for text in self.texts():
            *ended, rest = text.split("\n")
            for line in ended:
                yield "".join([*unfinished, line, "\n"])
                unfinished = []
            unfinished.append(rest)
        yield from filter(None, ["".join(unfinished)])


def detect(content: bytes, *, declared: str | None = None) -> Decoded:
    """Text with `\\n` line ends and no NULs. Raises `Invalid` for what is not text.

    `declared` is what the file says of itself, believed unless the bytes are Unicode.
    """
    # Imported here, since the readers of PDF and office files start without it.
    import chardet
    from chardet.registry import lookup_encoding

    label = lookup_encoding(declared) if declared else None
    declared = None if label is None or label in _CLAIMED else _MEANT.get(label, label)
    guess = chardet.detect(
        _sample(content),
        max_bytes=sys.maxsize,
        include_encodings=[*_UNICODE, *([declared] if declared else _LEGACY)],
        no_match_encoding=declared or "cp1252",
        prefer_superset=False,
        compat_names=False,
    )
    encoding = guess["encoding"]
    if not encoding or _opens_as_binary(text := content.decode(encoding, "replace")):
        raise Invalid("The file is not text in any known encoding.", code="not_text")
    text = _tidied(text).removesuffix("\x1a")
    is_sure = guess["confidence"] >= _SURE or bool(declared) or text.isascii()
    return Decoded(text, encoding, is_doubtful=not is_sure or "\ufffd" in text)


def detect_in_file(file: IO[bytes]) -> TextFile:
    """`detect` for a file too long to hold. It goes by the stretches that are not plain ASCII."""
    file.seek(0)
    sample, size = [_next_stretch(file)], 0
    while size < _SAMPLE_BYTES and (stretch := _next_stretch(file)):
        if not _PLAIN.fullmatch(stretch):
            sample.append(stretch)
            size += len(stretch)
    found = detect(b"".join(sample))
    # What the sample left out may yet go beyond ASCII.
    source = TextFile(file, "utf-8" if found.encoding == "ascii" else found.encoding, [])
    is_doubtful = found.is_doubtful or any("\ufffd" in text for text in source.texts())
    return replace(source, warnings=replace(found, is_doubtful=is_doubtful).warnings)


def declared_in(markup: bytes) -> str | None:
    """The encoding that HTML or XML names. If the name can be read, it is not UTF-16 or UTF-32."""
    found = _DECLARATION.search(markup[:4096])
    label = found[1].decode().lower() if found else None
    return None if label and label.startswith("utf") else label


def _tidied(text: str) -> str:
    text = clean(text).replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _next_stretch(file: IO[bytes]) -> bytes:
    """It ends with a line, or in UTF-16 and UTF-32 with a whole unit, so as to cut no character."""
    stretch = file.read(_CONTEXT_BYTES)
    stretch += file.readline(_BYTES_AT_ONCE)
    following = file.read(-len(stretch) % 4 or 4)
    if b"\0" in stretch[-2:] + following[:1]:
        return stretch + following
    file.seek(-len(following), io.SEEK_CUR)
    return stretch


def _opens_as_binary(text: str) -> bool:
    """A binary file that is mostly readable strings still starts with a header or an index."""
    controls = _CONTROL.findall(text[:_OPENING_CHARACTERS])
    # NULs alone also stray into text.
    return len(controls) > _MOST_OPENING_CONTROLS and set(controls) != {"\0"}


def _sample(content: bytes) -> bytes:
    """chardet goes by the start of its input, where plain letters can only mislead it.

    It would take a note that opens with "BMW" for a bitmap, and overlook accents far down.
    """
    plain = _PLAIN.match(content)
    if not plain or plain.end() < 2:
        return content
    # In whole pairs of bytes, for UTF-16.
    return b"  " + content[max(0, plain.end() - _CONTEXT_BYTES) // 2 * 2 :]

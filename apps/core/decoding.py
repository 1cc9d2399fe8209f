"""Bytes to text, in whichever common encoding they were saved."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass

from apps.core.errors import Invalid
from apps.core.mojibake import count_oddities
from apps.core.text import clean

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UTF_16 = ("utf-16-le", "utf-16-be")
# How far each encoding's prevalence counts when a short text reads well in several.
_LEGACY = {
    "cp1252": 1.4,
    **dict.fromkeys(["cp932", "gb18030", "cp949", "big5hkscs", "euc_jis_2004"], 1.0),
    **dict.fromkeys(["cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"], 1.0),
    **dict.fromkeys(["cp1257", "cp874", "koi8-r", "iso8859-2", "iso8859-15"], 0.5),
    **dict.fromkeys(["mac-roman", "cp850", "cp866"], 0.3),
}
_SAMPLE_BYTES = 8192
_CONTROLS = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    # No encoding read it cleanly, so some characters may be wrong.
    is_doubtful: bool = False


def decode(content: bytes) -> str:
    """Text with `\\n` line ends and no NULs. Raises `Invalid` for what is not text."""
    return detect(content).text


def detect(content: bytes, *, declared: str | None = None) -> Decoded:
    """`declared` is what the file says of itself, believed unless the bytes are Unicode."""
    found = _unicode(content) or _first_fit(content, [declared] if declared else [])
    found = found or _likeliest(content)
    sample = found.text[:_SAMPLE_BYTES]
    if len(_CONTROLS.findall(sample)) > 2 + len(sample) / 50:
        raise Invalid("The file is not text in any known encoding.", code="not_text")
    text = clean(found.text).replace("\ufeff", "").removesuffix("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, found.encoding, found.is_doubtful)


def _unicode(content: bytes) -> Decoded | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            text = content.decode(encoding, "replace")
            return Decoded(text, encoding, "\ufffd" in text)
    if b"\0" in content and (wide := _first_fit(content, _wide_encodings(content))):
        return wide
    is_escaped_japanese = b"\x1b$B" in content and content.isascii()
    return _first_fit(content, ["iso2022_jp"] * is_escaped_japanese + ["utf-8"]) or _mixed(content)


def _wide_encodings(content: bytes) -> list[str]:
    """UTF-16 only where it gives mostly alphabets, since narrow text misread so looks Chinese."""
    samples = {name: content[:_SAMPLE_BYTES].decode(name, "replace") for name in _UTF_16}
    return ["utf-32-le", "utf-32-be"] + [
        name
        for name, text in samples.items()
        if sum("\t" <= character < "\u2000" for character in text) > 0.7 * len(text)
    ]


def _mixed(content: bytes) -> Decoded | None:
    """UTF-8 into which a few Windows-1252 characters were pasted."""
    text = content.decode("utf-8", "surrogateescape")
    strays = len(content) - len(text.encode("utf-8", "ignore"))
    sequences = len(text) - len(text.encode("ascii", "ignore")) - strays
    if sequences < strays:
        return None
    repaired = _STRAY_BYTE.sub(
        lambda byte: byte[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"), text
    )
    is_credible = sequences > 4 * strays or not count_oddities(repaired[:_SAMPLE_BYTES])
    return Decoded(repaired, "utf-8", is_doubtful=True) if is_credible else None


def _first_fit(content: bytes, encodings: Iterable[str]) -> Decoded | None:
    for encoding in encodings:
        try:
            return Decoded(content.decode(encoding), encoding)
        except (ValueError, LookupError):
            continue
    return None


def _likeliest(content: bytes) -> Decoded:
    """Statistics alone misjudge short texts, so they only choose among the least odd readings."""
    sample = _telling_lines(content)
    oddities, confidence = _oddities(content, sample), _confidences(sample)
    ranked = sorted(oddities, key=lambda name: (oddities[name], -confidence.get(name, 0)))
    best = _first_fit(content, ranked)
    assert best, "Mac Roman has a character for every byte."
    has_rival = any(
        oddities[name] == oddities[best.encoding]
        and confidence[name] > 0.9 * confidence.get(best.encoding, 0)
        and sample.decode(name, "replace") != sample.decode(best.encoding, "replace")
        for name in _LEGACY
    )
    is_odd = oddities[best.encoding] > 2 + len(sample) / 100
    return Decoded(best.text, best.encoding, has_rival or is_odd)


def _oddities(content: bytes, sample: bytes) -> dict[str, int]:
    start = content[:_SAMPLE_BYTES]
    nuls, sample = start.count(0), sample.replace(b"\0", b"")
    narrow = {name: count_oddities(sample.decode(name, "replace")) + nuls for name in _LEGACY}
    wide = {name: count_oddities(start.decode(name, "replace")) + (not nuls) for name in _UTF_16}
    return narrow | wide


def _telling_lines(content: bytes) -> bytes:
    """The parts that are not ASCII, which in a long file may be few and far down."""
    sample = b""
    for line in content.splitlines():
        if not line.isascii() and len(sample) < _SAMPLE_BYTES:
            start = len(line) - len(line.lstrip(bytes(range(128))))
            sample += line[max(0, start - 40) : start + _SAMPLE_BYTES] + b"\n"
    return sample


def _confidences(sample: bytes) -> dict[str, float]:
    import chardet  # Its models take a while to load, and most files are UTF-8.

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_LEGACY, compat_names=False
    )
    found = {
        codecs.lookup(guess["encoding"]).name: guess["confidence"]
        for guess in guesses
        if guess["encoding"]
    }
    return {name: weight * (found.get(name, 0) + 0.05) for name, weight in _LEGACY.items()}

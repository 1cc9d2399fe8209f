"""Names the common binary formats that hold no document.

Each pattern has bytes that text does not, so a note may open with "MZ" or "OTTO".
"""

import re

_SIGNATURES = {
    "a compiled gettext catalog": rb"\xde\x12\x04\x95|\x95\x04\x12\xde",
    "compiled Python code": rb".[\x0b-\x0f]\r\n[\0-\x03]\0\0\0",
    "an SQLite database": rb"SQLite format 3\0",
    "a font": rb"(\0\x01\0\0\0|OTTO\0|ttcf\0|wOF[F2](\0\x01|OTTO\0))",
    "a tar archive": rb".{99}\0.{157}ustar[\0 ]",
    "a gzip archive": rb"\x1f\x8b\x08",
    "a 7z, RAR, xz, bzip2 or Zstandard archive": (
        rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\xfd7zXZ\0|BZh\d1AY&SY|\x28\xb5\x2f\xfd"
    ),
    "a program or library": (
        rb"\x7fELF|MZ.{60}\0\0|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm|!<arch>\n"
    ),
    "audio, video or a HEIC photo": (
        rb"ID3[\x02-\x04]\0|OggS\0|fLaC\0|RIFF....(WAVE|AVI )|\0\0..ftyp"
    ),
    "an Outlook mailbox or winmail.dat file": rb"!BDN....SM|\x78\x9f\x3e\x22",
}


def binary_kind(content: bytes) -> str | None:
    matches = (kind for kind, it in _SIGNATURES.items() if re.match(it, content, re.DOTALL))
    return next(matches, None)

"""What counts as a word. Stored postings are built on `WORD` and `UNSPACED`, so those are fixed."""

import re

# Scripts written without spaces.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Indic vowel signs are no letters to `re`.
WORD = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])+"

_TOKEN = re.compile(rf"([{UNSPACED}]+|{WORD}(?:\+\+|#(?!\w))?)|([^\w\s]|\n)")


def tokens(text: str) -> list[str]:
    """Words, and the marks and line ends between them. An unspaced run is one word."""
    return [word or mark for word, mark in _TOKEN.findall(text)]


def words(text: str) -> list[str]:
    return [word for word, _ in _TOKEN.findall(text) if word]


def without_words(text: str, unwanted: frozenset[str]) -> str:
    return _TOKEN.sub(lambda token: "" if token[0].lower() in unwanted else token[0], text)

"""Tells from a model's vocabulary which writing systems it was trained on."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

# English models hold a few hundred Chinese or Cyrillic characters, enough to spell a name but
# not to read a sentence. A model that reads a script has thousands of pieces in it.
_PIECES_TO_READ_A_SCRIPT = 1000
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}


def scripts_in(text: str) -> set[str]:
    if text.isascii():
        return {"LATIN"} if text.lower() != text.upper() else set()
    letters = (c for c in set(unicodedata.normalize("NFKC", text)) if c.isalpha())
    names = {unicodedata.name(letter, "UNNAMED").partition(" ")[0] for letter in letters}
    return {_SAME_SCRIPT.get(name, name) for name in names - {"MODIFIER", "IDEOGRAPHIC"}}


def readable_scripts(vocabulary: Iterable[str]) -> set[str]:
    counts = Counter(script for piece in vocabulary for script in scripts_in(piece))
    return {script for script, count in counts.items() if count >= _PIECES_TO_READ_A_SCRIPT}

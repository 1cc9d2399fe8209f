"""Counts the signs that text was read in the wrong encoding."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

_ALPHABETS = {
    "Albanian, French": "àâæçéèêëîïôœùûüÿ",
    "Catalan, Italian": "àçéèíìïóòúùü",
    "Croatian, Slovene": "čćđšž",
    "Czech": "áčďéěíňóřšťúůýž",
    "Danish, Norwegian": "æøåé",
    "Dutch, German": "äöüßéëïè",
    "Estonian, Finnish, Swedish": "äöåõüšžé",
    "Hungarian": "áéíóöőúüű",
    "Icelandic": "áðéíóúýþæö",
    "Latvian": "āčēģīķļņšūž",
    "Lithuanian": "ąčęėįšųūž",
    "Polish": "ąćęłńóśźż",
    "Portuguese": "áâãàçéêíóôõúºª",
    "Romanian": "ăâîşţ",
    "Slovak": "áäčďéíĺľňóôŕšťúýž",
    "Spanish": "áéíñóúüºª",
    "Turkish": "çğıöşüâîû",
}
_LETTER = r"[^\W\d_¹²³¼½¾ºªµ\u2e80-\uffff]"
_UNLIKELY = re.compile(
    "|".join(
        [
            r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\u2500-\u259f¤¦¨¯¸ˆˇ˘-˝ƒ]",
            # A symbol where a letter belongs.
            rf"(?<={_LETTER})[¡-¬®-³µ-¶¹-¿×÷‚„†‡‰‹›€™\u2200-\u22ff](?={_LETTER})",
            rf"(?<={_LETTER}{_LETTER})[¡-¥§¬±³¶¹¼-¿‚„‡‰]",
            rf"[¢-¥¬¯³¶¹¼-¾‡‰](?={_LETTER}{_LETTER})",
            # A Cyrillic, Greek, Hebrew, Arabic or Thai letter against a Latin one.
            r"(?<=[A-Za-z])[\u0370-\u1fff]|[\u0370-\u1fff](?=[A-Za-z])",
            # One Chinese or Korean character that swallowed part of a Latin word.
            r"(?<=[A-Za-z])[\u3400-\ud7af](?![\u3000-\ud7af])",
            r"(?<![\u3000-\ud7af])[\u3400-\ud7af](?=[a-z])",
            # Another script, read as a run of accented letters.
            r"(?<=[À-ÿ]{3})[À-ÿ]",
            # Turkish read as Icelandic; Chinese or Japanese read as Korean, or as narrow kana.
            r"\Bþ|\b[ðÐ]|\bÝ[a-z]",
            r"[\u3400-\u9fff][\uac00-\ud7af]|[\uac00-\ud7af][\u3400-\u9fff]",
            r"[\uff61-\uff9f]+",
        ]
    )
)
_WORDS_BEYOND_ASCII = re.compile(r"\b(?![A-Za-z]+\b)[^\W\d_]+")
_ACCENTED = re.compile("[À-ÖØ-öø-ž]")
_BEYOND_ALPHABETS = re.compile("[\u0900-\u0dff\u0e80-\uffff]")


def count_oddities(text: str) -> int:
    words = _WORDS_BEYOND_ASCII.findall(text)
    return (
        len(_UNLIKELY.findall(text))
        + sum(map(_has_odd_case, words))
        + _outside_any_alphabet(text)
        + sum(map(_is_rare, _BEYOND_ALPHABETS.findall(text)))
    )


def _has_odd_case(word: str) -> bool:
    return any(
        before.islower() and after.isupper() and not (before + after).isascii()
        for before, after in pairwise(word)
    )


def _outside_any_alphabet(text: str) -> int:
    """Counted a line at a time, since a list of names may draw on many languages."""
    lines = (set(_ACCENTED.findall(line.lower())) for line in text.splitlines())
    return sum(
        min(len(letters.difference(alphabet)) for alphabet in _ALPHABETS.values())
        for letters in lines
        if letters
    )


@lru_cache(maxsize=4096)
def _is_rare(character: str) -> bool:
    """Not among the characters that the East Asian standards list first, as being in daily use."""
    if unicodedata.category(character)[0] in "PZ" or character in "€™№":
        return False
    last_common = {"gb2312": b"\xd7\xf9", "euc_jp": b"\xcf\xd3", "big5": b"\xc6\x7e"}
    last_common["euc_kr"] = b"\xc8\xfe"
    return (
        not any(
            b"\x01" < character.encode(name, "ignore") <= last for name, last in last_common.items()
        )
        and not "\uff01" <= character <= "\uff9f"
    )

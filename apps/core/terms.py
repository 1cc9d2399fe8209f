"""Turns text into the stemmed terms that search and awareness compare."""

import re
import threading
import unicodedata

import Stemmer

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being between both but
    by can could did do does doing during each for from had has have having he her here hers him his
    how i if in into is it its me might must my of on or our ours s shall she should so some such t
    than that the their theirs them then there these they this those through to too until us very
    was we were what when where which while who whom whose why will with would you your yours
    """.split()  # noqa: SIM905
)

# Scripts written without spaces are indexed as overlapping pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_WORD}(?:[-_./]{_WORD})*(?:\+\+|#)?)")
_JOINERS = re.compile(r"[-_./]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_TERM = 64
_per_thread = threading.local()


def terms(text: str) -> list[str]:
    """Terms in order. An identifier such as INV-2024-0042 gives itself and its parts."""
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(_fold(text)):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
        elif word.isalnum():
            found.append(word)
        else:
            parts = _JOINERS.split(word)
            is_identifier = len(parts) > 1 and any(character.isdigit() for character in word)
            found += [word, *parts] if is_identifier else parts
    kept = [term[:_LONGEST_TERM] for term in found if term not in STOP_WORDS]
    return list(_stemmer().stemWords(kept))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain)


def _stemmer() -> Stemmer.Stemmer:
    # A stemmer has internal state and must not be shared between threads.
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english")
    return _per_thread.stemmer

"""Turns text into the stemmed terms that search and awareness compare. They are stored."""

import re
import threading
import unicodedata

import Stemmer

from apps.language.stop_words import STOP_WORDS
from apps.language.tokens import UNSPACED, WORD

# An unspaced run is indexed as overlapping pairs of characters, and joined words also as one.
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({WORD}(?:[-_./]{WORD})*(?:\+\+|#)?)")
_JOINERS = re.compile(r"[-_./]")
_PATH_JOINERS = re.compile(r"[./]")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DATE_OR_QUANTITY = re.compile(
    r"\d{1,4}|\d+000|\d+\.\d+|\d{1,4}[-/]\d{1,4}|[\d.]+(?:[a-z]{1,3}|-[a-z-]+)"
    r"|\d{4}-\d\d-\d\d|\d\d?[-./]\d\d?[-./]\d{2,4}"
)
# Latin accents, and the vowel points that Hebrew and Arabic are usually written without.
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]")
_HYPHENS = re.compile("[\u2010-\u2012\u2212]")
# Raised, lowered and circled figures, and fractions. Each would fold into plain digits.
SMALL_FIGURE = "[²³¹¼-¾⁰⁴-⁹₀-₉⅐-⅟①-⒛]"
_HAS_SMALL_FIGURE = re.compile(SMALL_FIGURE)
# 10⁴ is not 104, nor is "deposit¹" a word, while km² and CO₂ are.
_BESIDE_A_SMALL_FIGURE = re.compile(
    rf"(?<=\d)(?={SMALL_FIGURE})|(?<={SMALL_FIGURE})(?=\d)|(?=[²³¹⁰⁴-⁹])(?<=[^\W\d_²³¹⁰⁴-⁹]{{3}})"
)
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_LANGUAGE_OF_SCRIPT = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic"}
_LONGEST_TERM = 64
_per_thread = threading.local()


def terms(text: str) -> list[str]:
    """Terms in order. An identifier such as INV-2024-0042 gives itself and its parts."""
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(_THOUSANDS.sub("", folded(text))):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
        elif word.isalnum():
            found.append(word)
        else:
            found += _with_parts(word)
    kept = [term[:_LONGEST_TERM] for term in found if term not in STOP_WORDS]
    stems: list[str] = _stemmer("english").stemWords(kept)
    return stems if text.isascii() else list(map(_stemmed_by_script, stems))


def identifiers(text: str) -> set[str]:
    """The terms that look like a reference number or code, and not a date or a quantity."""
    words = (word for _, word in _TOKEN.findall(folded(text)))
    codes = (w for w in words if len(_DIGIT.findall(w)) >= 3 and not _DATE_OR_QUANTITY.fullmatch(w))
    return {terms(code)[0] for code in codes}


def index_terms(text: str) -> list[str]:
    """Also each ideograph, since one alone can be a word, and the pairs would not match it."""
    return terms(text) + ([] if text.isascii() else _IDEOGRAPH.findall(text))


def stem(word: str, language: str = "english") -> str:
    return _stemmer(language).stemWord(word) or word


def is_unspaced(term: str) -> bool:
    token = _TOKEN.match(term)
    return bool(token and token[1])


def _with_parts(word: str) -> list[str]:
    parts = _JOINERS.split(word)
    if len(parts) == 1 or not _DIGIT.search(word):
        return parts
    # An identifier is also found inside a path or a file name.
    inner = [piece for piece in _PATH_JOINERS.split(word) if piece != word and piece not in parts]
    return [word, *inner, *parts]


def folded(text: str) -> str:
    """Without case, accents or differences of width."""
    if text.isascii():
        return text.lower()
    parted = _BESIDE_A_SMALL_FIGURE.sub(" ", text) if _HAS_SMALL_FIGURE.search(text) else text
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", parted).casefold())
    return unicodedata.normalize("NFC", _HYPHENS.sub("-", plain))


def _stemmed_by_script(term: str) -> str:
    script = "" if term.isascii() else unicodedata.name(term[0], "").partition(" ")[0]
    language = _LANGUAGE_OF_SCRIPT.get(script)
    return stem(term, language) if language else term


def _stemmer(language: str) -> Stemmer.Stemmer:
    # A stemmer has internal state and must not be shared between threads.
    if not hasattr(_per_thread, language):
        setattr(_per_thread, language, Stemmer.Stemmer(language))
    return getattr(_per_thread, language)

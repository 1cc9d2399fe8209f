"""The one normaliser behind every exact match. It folds form, never meaning."""

import hashlib
import re
import unicodedata

from apps.language.literals import literals
from apps.language.remembering import remembered

# Part of every hash. A change of rules needs a migration that calls `rehashing.rehash`.
VERSION = 1

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_WIDE_FORMS = re.compile("[\uff00-\uffef\ufb00-\ufb06]+")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad]")
# A greeting counts only before punctuation: "Hello Kitty's age" keeps its first word.
_COURTESIES = re.compile(
    r"^(?:(?:hi|hello|hey|ok|okay|thanks|thank you|excuse me)(?: there)?[,!.:] "
    r"|(?:(?:can|could|would) you )?(?:please|kindly),? )+"
)
_END_PUNCTUATION = " ?.。…؟"


@remembered
def normalize(question: str) -> str:
    """Folded, and followed by its literals as they were written if folding changes any."""
    kept = literals(question)
    folded = fold_prose(question)
    is_changed = any(part != " ".join(part.lower().split()) or _is_cut(part) for part in kept)
    return "\n".join([folded, *(kept if is_changed else [])])


def fold_prose(question: str) -> str:
    # Full NFKC would turn 10² into 102, so only width and ligatures are folded.
    text = _WIDE_FORMS.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), question)
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).lower()).translate(_QUOTES)
    text = " ".join(text.split())
    return _without_end_punctuation(_COURTESIES.sub("", text)) or text


def question_hash(question: str) -> str:
    return hashlib.sha256(f"{VERSION}:{normalize(question)}".encode()).hexdigest()


def _is_cut(literal: str) -> bool:
    """It would be taken for end punctuation."""
    return literal.endswith(("..", ")!"))


def _without_end_punctuation(text: str) -> str:
    stripped = text.rstrip(_END_PUNCTUATION + "!")
    is_factorial = stripped[-1:].isdigit() and text[len(stripped) :].startswith("!")
    return f"{stripped}!" if is_factorial else stripped

import math
import re

from apps.core.errors import Invalid

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_INVISIBLE = " \t\r\n\u200b\u200c\u200d\u2060\ufeff"


def clean(text: str) -> str:
    """Drop NULs and lone surrogates, which PostgreSQL cannot store."""
    return _UNSTORABLE.sub("", text)


def clean_question(text: str, *, limit: int, field: str | None = "question") -> str:
    if len(text) > limit:
        message = f"The {field} has {len(text):,} characters; the limit is {limit:,}."
        raise Invalid(message, code="too_long", field=field)
    question = clean(text).strip()
    if not question.strip(_INVISIBLE):
        raise Invalid(f"The {field} is empty.", code="blank", field=field)
    return question


def estimate_tokens(text: str) -> int:
    """Four bytes a token fits English, and charges other scripts more, as vendors do."""
    return math.ceil(len(text.encode()) / 4)


def truncate_to_tokens(text: str, tokens: int) -> str:
    """Cut at a word boundary, so that the text and its ellipsis fit the budget."""
    if estimate_tokens(text) <= tokens:
        return text
    kept = text.encode()[: max(0, tokens * 4 - 3)].decode(errors="ignore")
    words, _, _ = kept.rpartition(" ")
    return f"{words if len(words) > len(kept) / 2 else kept}…" if kept else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


def check_length(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        message = f"The {field} field has {len(text):,} characters; the limit is {limit:,}."
        raise Invalid(message, code="too_long", field=field)

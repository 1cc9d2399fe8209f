from apps.core.text import clean
from apps.vault.extraction.types import Extracted, Limits, Section, Unreadable


def extract(content: bytes, extension: str, limits: Limits) -> Extracted:
    try:
        text = clean(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Unreadable("The file is not UTF-8 text.") from error
    if not text.strip():
        raise Unreadable("The file is empty.")
    return Extracted([Section(text)], file_type=extension or "txt")

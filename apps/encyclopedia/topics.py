"""A topic is a domain and a normalised question. Its slug is only for display."""

import unicodedata

from django.utils.text import slugify

LONGEST_DOMAIN = 100
_LONGEST_SLUG = 80


def fold_domain(domain: str | None) -> str:
    return unicodedata.normalize("NFC", " ".join((domain or "").lower().split()))


def slug_of(domain: str, question: str) -> str:
    parts = [slugify(part, allow_unicode=True)[:_LONGEST_SLUG] for part in (domain, question)]
    return ".".join(filter(None, parts))

"""The FAQ that ships with the product. Facts that only an operator knows have no answer."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.answercache.faq.content import Content, checked
from apps.answercache.faq.files.reading import FaqFile, Row

_PATH = Path(__file__).with_suffix(".json")


def builtin_faq() -> FaqFile:
    name = json.dumps(settings.ASSISTANT_NAME)[1:-1]
    items = json.loads(_PATH.read_text(encoding="utf-8").replace("{assistant}", name))
    return FaqFile([_row(item) for item in items])


def _row(item: dict[str, Any]) -> Row:
    key = item.pop("key")
    given = frozenset(field.name for field in fields(Content))
    return Row(key, checked(Content(**item)), given, seed_key=key)

"""Renders `apps/<app>/prompts/<name>.txt`.

Pass anything that a user or a document wrote through the `quoted` filter and put it between
tags, so that it cannot close them: `<passage>{{ text|quoted }}</passage>`.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from django.template import Context, Engine, Library, Template

register = Library()

_APPS = Path(__file__).resolve().parent.parent
_TAG_START = re.compile(r"<(?=\s*/|[A-Za-z_!|])")


@register.filter
def quoted(text: object) -> str:
    return _TAG_START.sub("&lt;", str(text))


def render(name: str, /, **values: Any) -> str:
    """`name` is `<app>/<template>`, such as `chat/answer`."""
    return _template(name).render(Context(values, autoescape=False, use_l10n=False)).strip()


@cache
def _template(name: str) -> Template:
    app, _, template = name.partition("/")
    source = (_APPS / app / "prompts" / f"{template}.txt").read_text(encoding="utf-8")
    return Engine(builtins=[__name__], autoescape=False).from_string(source)

"""How the console writes Markdown and numbers. A figure that cannot be measured yet is a dash."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from markdown_it import MarkdownIt

from apps.answercache.models import CitedPassage
from apps.console.differences import Piece, word_diff
from apps.language.citations import place_of_citation
from apps.vault.models import Library

register = template.Library()

_MISSING = "–"
# With HTML off, tags come out as text and script links stay unlinked. An image would make the
# reader's browser call a host of the author's choosing. Lines break as on the chat page.
_RENDERER = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable("image")
)


@register.filter("markdown")
def render_markdown(text: str) -> SafeString:
    return SafeString(_RENDERER.render(text))


@register.filter
def share(value: float | None) -> str:
    if value is None:
        return _MISSING
    return f"{value:.1%}".replace(".0%", "%") if value < 0.1 or value > 0.99 else f"{value:.0%}"


@register.filter
def seconds(value: float | None) -> str:
    if value is None:
        return _MISSING
    return f"{value * 1000:.0f} ms" if value < 0.9995 else f"{value:.1f} s"


@register.filter
def count(value: float | None) -> str:
    if value is None:
        return _MISSING
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= max(size * 0.9995, 10_000):
            return f"{value / size:.3g}{suffix}"
    return f"{value:,.0f}"


@register.filter
def in_unit(value: float | None, unit: str) -> str:
    return {"share": share, "seconds": seconds, "count": count}[unit](value)


@register.filter
def money(value: float, currency: str) -> str:
    return f"{currency}{value:,.2f}"


@register.filter
def css_percent(value: float) -> str:
    return f"{max(0, min(1, value)):.2%}"


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return _MISSING
    elapsed = timesince(moment, depth=1)
    return "just now" if elapsed.startswith("0") else f"{elapsed} ago"


@register.filter
def changes(passage: CitedPassage) -> list[Piece]:
    new = passage.successor
    if new and new.heading != passage.heading:
        return word_diff(passage.with_heading, new.with_heading)
    return word_diff(passage.excerpt, new.excerpt if new else "")


@register.filter
def place(citation: Mapping[str, Any]) -> str:
    return place_of_citation(citation)


@register.simple_tag
def has_libraries() -> bool:
    return Library.objects.exists()

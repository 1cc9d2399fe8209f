"""A page is called what the menu calls it, and not by Django's names for its app and model."""

from typing import Any

from django import template

from apps.console.menu import menu_titles

register = template.Library()


@register.filter
def title_in_menu(path: str) -> str:
    return menu_titles().get(path, "")


@register.filter
def from_the_menu(trail: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The theme's trail, starting at the page that the menu links to."""
    titles = menu_titles()
    for place, part in enumerate(trail):
        if title := titles.get(str(part.get("link"))):
            return [part | {"title": title}, *trail[place + 1 :]]
    return trail

"""The sidebar. Each link shows only to staff who may follow it."""

from typing import Any

from django.http import HttpRequest

from apps.accounts.authentication import user_of
from apps.console.admin.review import queue_counts
from apps.console.menu import REVIEW, SECTIONS, Link, menu_titles


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    urls = menu_titles()
    current = max((url for url in urls if request.path.startswith(url)), key=len, default="")
    may = user_of(request).has_perm
    return [
        {
            "title": title,
            "items": [_item(request, link, current) for link in links if may(link.permission)],
        }
        for title, links in SECTIONS.items()
    ]


def _item(request: HttpRequest, link: Link, current: str) -> dict[str, Any]:
    item = {"title": link.title, "icon": link.icon, "link": link.url, "active": link.url == current}
    if link is REVIEW:
        return item | {"badge": sum(queue_counts(request).values()), "badge_variant": "primary"}
    return item

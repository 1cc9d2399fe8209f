"""The sidebar. Each link shows only to staff who may follow it."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from apps.accounts.authentication import user_of
from apps.console import roles
from apps.console.admin.review import queue_counts


@dataclass(frozen=True)
class Link:
    title: str
    icon: str
    route: str
    permission: str

    @property
    def url(self) -> str:
        return reverse(f"admin:{self.route}")


def _model(title: str, icon: str, label: str) -> Link:
    app, model = label.split(".")
    return Link(title, icon, f"{app}_{model}_changelist", f"{app}.view_{model}")


_REVIEW = Link("Review", "inbox", "review", roles.CHANGE_FAQ)
_SECTIONS = {
    "": [
        Link("Dashboard", "monitoring", "index", roles.VIEW_DASHBOARD),
        _REVIEW,
        Link("Gaps", "search_off", "faq_gaps", roles.CHANGE_FAQ),
    ],
    "Answers": [
        Link("FAQ entries", "quiz", "answercache_answercache_changelist", roles.VIEW_FAQ),
        Link("Test a question", "science", "faq_test", roles.VIEW_FAQ),
        Link("Import and export", "swap_vert", "faq_import", roles.ADD_FAQ),
        _model("Encyclopedia", "menu_book", "encyclopedia.entry"),
        _model("Libraries", "local_library", "vault.library"),
        _model("Knowledge notes", "sticky_note_2", "chat.knowledgenote"),
    ],
    "Operations": [
        _model("Sites", "web", "accounts.site"),
        _model("Users", "person", "accounts.user"),
        _model("Groups", "group", "auth.group"),
        _model("API keys", "key", "accounts.apikey"),
        _model("Indexing problems", "report", "vault.document"),
        _model("Schedules", "schedule", "django_celery_beat.periodictask"),
    ],
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    urls = [link.url for links in _SECTIONS.values() for link in links]
    current = max((url for url in urls if request.path.startswith(url)), key=len, default="")
    may = user_of(request).has_perm
    return [
        {
            "title": title,
            "items": [_item(request, link, current) for link in links if may(link.permission)],
        }
        for title, links in _SECTIONS.items()
    ]


def _item(request: HttpRequest, link: Link, current: str) -> dict[str, Any]:
    item = {"title": link.title, "icon": link.icon, "link": link.url, "active": link.url == current}
    if link is _REVIEW:
        return item | {"badge": sum(queue_counts(request).values()), "badge_variant": "primary"}
    return item

"""The console's pages: what each is called, where it is, and who may open it."""

from dataclasses import dataclass

from django.urls import reverse

from apps.console import roles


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


REVIEW = Link("Review", "inbox", "review", roles.CHANGE_FAQ)
SECTIONS = {
    "": [
        Link("Dashboard", "monitoring", "index", roles.VIEW_DASHBOARD),
        REVIEW,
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


def menu_titles() -> dict[str, str]:
    """By address."""
    return {link.url: link.title for links in SECTIONS.values() for link in links}

"""The encyclopedia: the staff's entries, and the drafts that have reached their queue."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from unfold.decorators import display
from unfold.widgets import (
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanSwitchWidget,
)

from apps.accounts.authentication import user_of
from apps.answercache.citing.selectors import is_withheld
from apps.answercache.models import CitedPassage
from apps.console import roles
from apps.console.admin import citing
from apps.console.admin.base import (
    LinesField,
    NoteField,
    ServiceAdmin,
    ServiceForm,
    reporting,
    route,
)
from apps.console.admin.history import history_page, with_labels
from apps.console.templatetags.console import ago, share
from apps.core.errors import AppError
from apps.encyclopedia import importing, selectors, services
from apps.encyclopedia.articles import Article
from apps.encyclopedia.models import Entry, Revision

_EDITOR = "admin:encyclopedia_entry_change"
_DECISIONS: dict[str, tuple[Callable[..., Entry], str]] = {
    "approve": (services.approve, "Approved, and served to everyone who may read its sources."),
    "share": (services.share, "Served, marked as under review."),
    "retire": (services.retire, "Retired, and no longer served."),
}


class ArticleForm(ServiceForm):
    reference_lines = LinesField(rows=3, label="Sources", help_text="Titles or links, one a line.")
    cited = citing.CitedField()
    note = NoteField()
    fields_by_error = {"question": "question", "answer": "answer", "domain": "domain"}

    class Meta:
        model = Entry
        fields = ("question", "answer", "domain")
        widgets = {
            "question": UnfoldAdminTextInputWidget,
            "answer": UnfoldAdminTextareaWidget({"rows": 12}),
        }
        help_texts = {"domain": "Optional. It is then served only to requests in this domain."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["reference_lines"] = "\n".join(self.instance.references)
        self.initial["cited"] = citing.as_edited(self.instance.passage_ids)

    @property
    def passages(self) -> list[CitedPassage]:
        return citing.listed(self.data.get("cited", self.initial["cited"]))

    def article(self) -> Article:
        values = self.cleaned_data
        references = tuple(values["reference_lines"].splitlines())
        # A user's draft keeps what it cites. That can be changed once it is the staff's.
        is_recited = "cited" in self.data and self.instance.owner_id is None
        cited = citing.ids_in(values["cited"]) if is_recited else None
        return Article(values["question"], values["answer"], values["domain"], references, cited)


class NewArticleForm(ArticleForm):
    publish = forms.BooleanField(
        required=False, initial=True, widget=UnfoldBooleanSwitchWidget, label="Publish as canonical"
    )


@admin.register(Entry)
class ArticleAdmin(ServiceAdmin):
    form = ArticleForm
    compressed_fields = False
    change_form_template = "admin/console/article_form.html"
    list_before_template = "admin/console/article_toolbar.html"
    list_display = ("topic", "domain", "state", "is_shared", "version", "evidence", "changed")
    list_filter = ("status", "is_shared")
    search_fields = ("question", "answer", "domain")
    ordering = ("-updated_at",)
    actions = ("approve", "retire")

    def get_urls(self) -> list[URLPattern]:
        entry, change = "<uuid:entry_id>", roles.CHANGE_ARTICLES
        return [
            route("import/", import_articles, "article_import", roles.ADD_ARTICLES, change),
            route(f"{entry}/decide/", decide, "article_decide", change),
            route(f"{entry}/history/", history, "article_history", roles.VIEW_ARTICLES),
            route(f"{entry}/history/<int:revision_id>/", roll_back, "article_roll_back", change),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return selectors.for_staff().order_by(*self.ordering)

    def get_form(
        self, request: HttpRequest, obj: Entry | None = None, change: bool = False, **kwargs: Any
    ) -> type[ServiceForm]:
        form = ArticleForm if obj else NewArticleForm
        return super().get_form(request, obj, change, form=form, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[Any]:
        fields = ["question", "answer", "domain"]
        if obj and not self.has_change_permission(request):
            return fields
        return [*fields, "reference_lines", "note" if obj else "publish"]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Filtering by owner would tell a curator who asked.
        return lookup.partition("__")[0] in self.list_filter

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_with_service(
        self, request: HttpRequest, obj: Entry, form: ArticleForm, change: bool
    ) -> None:
        saved = services.write_entry(
            article=form.article(),
            entry_id=obj.pk if change else None,
            publish=form.cleaned_data.get("publish", False),
            note=form.cleaned_data.get("note", ""),
            **_signed(request),
        )
        obj.pk = saved.pk
        citing.warn_of_sources(request, saved.answer, saved.passage_ids)

    @admin.display(ordering="question")
    def topic(self, entry: Entry) -> str:
        return truncatechars(entry.question, 110)

    @display(
        label={"canonical": "success", "draft": "warning", "withheld": "danger"}, ordering="status"
    )
    def state(self, entry: Entry) -> str:
        return "withheld" if entry.is_shared and is_withheld(entry.passage_ids) else entry.status

    @admin.display(description="Integrity", ordering="integrity")
    def evidence(self, entry: Entry) -> str:
        return "By staff" if entry.integrity is None else share(entry.integrity)

    @admin.display(ordering="updated_at")
    def changed(self, entry: Entry) -> str:
        return ago(entry.updated_at)

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        _apply(request, "approve", [entry.pk for entry in queryset])

    @admin.action(description="Retire", permissions=["change"])
    def retire(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        _apply(request, "retire", [entry.pk for entry in queryset])


@require_POST
def decide(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    _apply(request, request.POST.get("decision", ""), [entry_id])
    return redirect("admin:encyclopedia_entry_changelist")


@require_POST
def import_articles(request: HttpRequest) -> HttpResponse:
    upload = request.FILES.get("file")
    # One byte past the limit is enough for the service to refuse the file.
    content = upload.read(settings.ENCYCLOPEDIA_IMPORT_MB * 1024 * 1024 + 1) if upload else b""
    try:
        done = importing.import_entries(content=content, **_signed(request))
    except AppError as error:
        messages.error(request, error.message)
    else:
        counts = f"{done.created} created, {done.updated} updated, {done.unchanged} unchanged"
        messages.success(request, f"Imported: {counts}.")
        for warning in done.warnings:
            messages.warning(request, warning)
    return redirect("admin:encyclopedia_entry_changelist")


def history(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    entry = get_object_or_404(selectors.for_staff(), pk=entry_id)
    return history_page(
        request,
        entry=entry,
        editor_url=reverse(_EDITOR, args=[entry_id]),
        revisions=entry.history.all(),
        content_of=_as_shown,
        may_roll_back=user_of(request).has_perm(roles.CHANGE_ARTICLES),
    )


@require_POST
def roll_back(request: HttpRequest, entry_id: UUID, revision_id: int) -> HttpResponse:
    number = get_object_or_404(Revision, pk=revision_id, entry=entry_id).number
    with reporting(request, f"Rolled back to version {number}."):
        services.roll_back(entry_id=entry_id, number=number, **_signed(request))
    return redirect("admin:article_history", entry_id)


def _as_shown(revision: Revision) -> dict[str, Any]:
    facts = {"passage_ids": revision.passage_ids, "status": revision.status}
    return with_labels(asdict(revision.article) | facts)


def _apply(request: HttpRequest, decision: str, entry_ids: list[UUID]) -> None:
    if decision not in _DECISIONS:
        raise Http404
    service, done = _DECISIONS[decision]
    with reporting(request, done):
        for entry_id in entry_ids:
            service(entry_id=entry_id, **_signed(request))


def _signed(request: HttpRequest) -> dict[str, Any]:
    return {"author_id": user_of(request).pk, "now": timezone.now()}

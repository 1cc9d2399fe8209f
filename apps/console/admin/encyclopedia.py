"""The encyclopedia: the staff's entries, and the drafts that have reached their queue."""

from collections.abc import Callable
from typing import Any, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import capfirst, truncatechars
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from unfold.decorators import display
from unfold.forms import ActionForm
from unfold.widgets import (
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanSwitchWidget,
)

from apps.accounts.authentication import user_of
from apps.answercache.citing.selectors import is_withheld
from apps.answercache.faq.overtaking import latest_revision
from apps.answercache.models import CitedPassage
from apps.console import roles
from apps.console.admin import citing, rollbacks
from apps.console.admin.base import (
    LinesField,
    NoteField,
    ServiceAdmin,
    ServiceForm,
    report_count,
    reporting,
    route,
)
from apps.console.admin.history import GuardedForm, history_page
from apps.console.audience import audience_of, describe_decision
from apps.console.templatetags.console import ago, share
from apps.core.errors import AppError, Conflict
from apps.encyclopedia import importing, selectors, services
from apps.encyclopedia.articles import Article
from apps.encyclopedia.models import Entry, Revision, Status

_EDITOR, _LIST = "admin:encyclopedia_entry_change", "admin:encyclopedia_entry_changelist"
_ADD = "admin:encyclopedia_entry_add"
_DRAFT_IS_GONE = (
    "That draft was decided or withdrawn after you opened it, so nothing was saved. "
    "Your text is below, as a new entry that cites no passage."
)
_DECISIONS: dict[str, tuple[Callable[..., Entry], str]] = {
    "approve": (services.approve, "Approved"),
    "share": (services.share, "Shared"),
    "retire": (services.retire, "Retired"),
}


class ArticleForm(GuardedForm):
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
        self.replaces = selectors.replaced_by(self.instance)
        self.guard(Revision.objects.filter(entry=(self.replaces or self.instance).pk))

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


class ListActionForm(ActionForm):
    based_on = forms.IntegerField(
        label="",
        required=False,
        widget=forms.HiddenInput,
        initial=lambda: latest_revision(Revision.objects.all()),
    )


@admin.register(Entry)
class ArticleAdmin(ServiceAdmin):
    form = ArticleForm
    action_form = ListActionForm
    compressed_fields = False
    change_form_template = "admin/console/article_form.html"
    list_before_template = "admin/console/article_toolbar.html"
    list_display = ("topic", "domain", "state", "served_to", "version", "evidence", "changed")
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
        is_list = request.path == reverse(_LIST)
        entries = selectors.listed_for_staff() if is_list else selectors.for_staff()
        return entries.defer(None).order_by(*self.ordering)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if "gone" in request.GET and _is_from_editor(request):
            return cast(HttpResponse, self.refused(request, Conflict(_DRAFT_IS_GONE)))
        return cast(HttpResponse, super().add_view(request, form_url, extra_context))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        entry = self.get_object(request, object_id)
        if entry is None and _is_from_editor(request) and self.has_add_permission(request):
            # The theme posts a form to its page's address, whatever its action says.
            return redirect(f"{reverse(_ADD)}?gone", preserve_request=True)
        context = {"audience": entry and audience_of(entry)}
        response: HttpResponse = super().change_view(request, object_id, form_url, context)
        return response

    def get_form(
        self, request: HttpRequest, obj: Entry | None = None, change: bool = False, **kwargs: Any
    ) -> type[ServiceForm]:
        form = ArticleForm if obj else NewArticleForm
        return super().get_form(request, obj, change, form=form, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[Any]:
        fields = ["question", "answer", "domain"]
        if obj and not self.has_change_permission(request):
            return fields
        return [*fields, "reference_lines", *(["note", "based_on"] if obj else ["publish"])]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Filtering by owner would tell a curator who asked.
        return lookup.partition("__")[0] in self.list_filter

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_with_service(
        self, request: HttpRequest, obj: Entry, form: ArticleForm, change: bool
    ) -> None:
        decision = request.POST.get("decision", "")
        done = _DECISIONS[decision][1] if decision in ("approve", "share") else ""
        saved = services.write_entry(
            article=form.article(),
            entry_id=obj.pk if change else None,
            publish=form.cleaned_data.get("publish", decision == "approve"),
            shares=decision == "share",
            note=form.cleaned_data.get("note") or done,
            based_on=form.cleaned_data.get("based_on"),
            **_signed(request),
        )
        obj.pk = saved.pk
        messages.info(request, describe_decision(done or "Saved", saved))
        citing.warn_of_sources(request, saved.answer, saved.passage_ids)

    @admin.display(ordering="question")
    def topic(self, entry: Entry) -> str:
        return truncatechars(entry.question, 110)

    @display(
        label={"canonical": "success", "draft": "warning", "withheld": "danger"}, ordering="status"
    )
    def state(self, entry: Entry) -> str:
        return "withheld" if entry.is_shared and is_withheld(entry.passage_ids) else entry.status

    @admin.display(ordering="is_shared")
    def served_to(self, entry: Entry) -> str:
        return capfirst(audience_of(entry))

    @admin.display(description="Integrity", ordering="integrity")
    def evidence(self, entry: Entry) -> str:
        return "By staff" if entry.integrity is None else share(entry.integrity)

    @admin.display(ordering="updated_at")
    def changed(self, entry: Entry) -> str:
        return ago(entry.updated_at)

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        drafts, seen = queryset.exclude(status=Status.CANONICAL), rollbacks.based_on(request)
        if draft := next(filter(selectors.replaced_by, drafts), None):
            problem = f"“{draft}” would replace an entry"
        elif seen is not None and (draft := drafts.filter(history__pk__gt=seen).first()):
            problem = f"“{draft}” changed after you opened this list"
        else:
            _apply_to_all(request, "approve", drafts)
            return
        messages.error(request, f"Nothing was approved. {problem}, so open it to approve it.")

    @admin.action(description="Retire", permissions=["change"])
    def retire(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        _apply_to_all(request, "retire", queryset.exclude(status=Status.RETIRED))


@require_POST
def decide(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    if (decision := request.POST.get("decision", "")) not in _DECISIONS:
        raise Http404
    service, done = _DECISIONS[decision]
    with reporting(request):
        entry = service(entry_id=entry_id, **_signed(request))
        messages.success(request, describe_decision(done, entry))
    return redirect(_LIST)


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
    return redirect(_LIST)


def history(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    entry = get_object_or_404(selectors.for_staff(), pk=entry_id)
    return history_page(
        request,
        entry=entry,
        editor_url=reverse(_EDITOR, args=[entry_id]),
        revisions=entry.history.all(),
        is_retired=entry.status == Status.RETIRED,
        may_roll_back=user_of(request).has_perm(roles.CHANGE_ARTICLES),
    )


@require_POST
def roll_back(request: HttpRequest, entry_id: UUID, revision_id: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=revision_id, entry=entry_id)
    entry, seen = revision.entry, rollbacks.based_on(request)
    risks = list(rollbacks.citation_risks(entry.passage_ids, revision.passage_ids))
    risks += rollbacks.question_risks(entry.question, [revision.question])
    if entry.domain != revision.domain:
        risks.append("That version has another domain, so it would stop being served in this one.")
    if asking := rollbacks.confirmation(request, entry, entry.history.all(), risks):
        return asking
    done = f"Rolled back to version {revision.number}"
    done += " and restored" if entry.status == Status.RETIRED else ""
    with reporting(request):
        saved = services.roll_back(
            entry_id=entry_id,
            number=revision.number,
            based_on=seen,
            restores=True,
            **_signed(request),
        )
        messages.success(request, describe_decision(done, saved))
    return redirect("admin:article_history", entry_id)


def _apply_to_all(request: HttpRequest, decision: str, entries: QuerySet[Entry]) -> None:
    """To all of them, or to none."""
    service, done = _DECISIONS[decision]
    with reporting(request):
        with transaction.atomic():
            decided = [service(entry_id=entry.pk, **_signed(request)) for entry in entries]
        report_count(request, done, len(decided))


def _is_from_editor(request: HttpRequest) -> bool:
    return "based_on" in request.POST


def _signed(request: HttpRequest) -> dict[str, Any]:
    return {"author_id": user_of(request).pk, "now": timezone.now()}

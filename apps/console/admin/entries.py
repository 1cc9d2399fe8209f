"""The global FAQ. It is registered as `AnswerCache`, and never shows a user's own entries."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.postgres.aggregates import StringAgg
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from unfold.decorators import display

from apps.accounts.authentication import user_of
from apps.answercache.citing.selectors import is_withheld, withheld
from apps.answercache.faq import services
from apps.answercache.faq.collisions import find_collisions
from apps.answercache.faq.content import tidied
from apps.answercache.faq.review import open_flags
from apps.answercache.faq.selectors import generated_wordings, live_entries
from apps.answercache.models import (
    AnswerCache,
    AnswerCacheScope,
    FaqEntry,
    FaqProposal,
    PhrasingKind,
)
from apps.console import roles
from apps.console.admin import changes, citing, entry_pages, gaps, question_box, review, transfer
from apps.console.admin.base import ServiceAdmin, ServiceForm, report_count, reporting, stamp
from apps.console.admin.entry_form import EntryForm
from apps.console.candidates.listing import Candidate, close_candidate, describe, open_groups
from apps.console.gaps.listing import Gap, describe_gap, open_subjects
from apps.console.proposals import review as proposals
from apps.console.templatetags.console import ago, share
from apps.core.text import clean

_FLAGS_SHOWN = 3
_STATES = {
    "served": Q(is_valid=True, is_awaiting_answer=False),
    "withheld": Q(is_valid=True, is_awaiting_answer=False),
    "awaiting": Q(is_valid=True, is_awaiting_answer=True),
    "retired": Q(is_valid=False),
}


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(state, state.capitalize()) for state in _STATES]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        state = self.value() or ""
        if state in ("served", "withheld"):
            is_held = Q(pk__in=withheld(is_article=False))
            queryset = queryset.filter(is_held if state == "withheld" else ~is_held)
        return queryset.filter(_STATES.get(state, Q()))


class CategoryFilter(admin.SimpleListFilter):
    title = parameter_name = "category"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        named = live_entries().exclude(category="").order_by("category")
        return list(named.values_list("category", "category").distinct())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        category = clean(self.value() or "")
        return queryset.filter(category=category) if category else queryset


@admin.register(AnswerCache)
class EntryAdmin(ServiceAdmin):
    form = EntryForm
    fieldsets = (
        (None, {"fields": ("question_text", "answer_text")}),
        ("Matching", {"fields": ("phrasing_lines", "counter_lines")}),
        ("Upkeep", {"fields": ("category", "key", "is_pinned", "review_on", "note", "based_on")}),
    )
    compressed_fields = False
    change_form_template = "admin/console/entry_form.html"
    list_before_template = "admin/console/entry_toolbar.html"
    list_display = ("question", "category", "state", "phrasings", "hits", "last_hit", "acceptance")
    list_filter = (StateFilter, CategoryFilter, "is_pinned")
    search_fields = ("question_text", "answer_text", "category", "key", "phrasing_text")
    ordering = ("-is_valid", "-is_pinned", "-hit_count", "created_at", Lower("question_text"))
    actions = ("pin", "unpin", "retire", "restore", "export")

    def get_urls(self) -> list[URLPattern]:
        pages = (entry_pages, question_box, changes, citing, transfer, review, gaps)
        return [*(url for page in pages for url in page.urls()), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AnswerCache]:
        is_staffs = Q(phrasings__kind=PhrasingKind.STAFF)
        entries = AnswerCache.objects.filter(scope=AnswerCacheScope.GLOBAL)
        counted = entries.annotate(phrasing_count=Count("phrasings", filter=is_staffs))
        # The other wordings are users', which a search must not give away.
        searched = counted.alias(phrasing_text=StringAgg("phrasings__text", "\n", filter=is_staffs))
        return searched.order_by(*self.ordering)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return user_of(request).has_perm(roles.VIEW_FAQ)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return user_of(request).has_perm(roles.ADD_FAQ)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return user_of(request).has_perm(roles.CHANGE_FAQ)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Entries are retired, so that their history stays. See `entry_pages.retire`."""
        return False

    def get_fieldsets(self, request: HttpRequest, obj: AnswerCache | None = None) -> Any:
        return (
            self.fieldsets[:1]
            if obj and not self.has_change_permission(request)
            else self.fieldsets
        )

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        used, limit = live_entries().count(), settings.CACHE_GLOBAL_LIMIT
        capacity = {"used": used, "limit": limit, "share": min(1, used / max(limit, 1))}
        response: HttpResponse = super().changelist_view(request, {"capacity": capacity})
        return response

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        response: HttpResponse = super().add_view(request, form_url, {"gap": _gap_of(request)})
        return response

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        entry = self.get_object(request, object_id)
        flags = open_flags().filter(entry=entry).order_by("-created_at")[:_FLAGS_SHOWN]
        generated = generated_wordings().filter(entry=entry).defer("embedding").order_by("pk")
        context: dict[str, Any] = {
            "open_flags": flags,
            "generated": generated,
            "gap": _gap_of(request),
        }
        context["is_withheld"] = entry and is_withheld(entry.passage_ids)
        response: HttpResponse = super().change_view(request, object_id, form_url, context)
        return response

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        if proposal := _proposal_of(request):
            written = {"question_text": proposal.question, "answer_text": proposal.answer}
            return written | {"cited": str(proposal.passage_id)}
        if (source := _candidate_of(request) or _gap_of(request)) and source.wordings:
            question, *phrasings = source.wordings
            return {"question_text": question, "phrasing_lines": "\n".join(phrasings)}
        if isinstance(source, Gap):
            return {"question_text": " ".join(source.subject.words)}
        return {"question_text": request.GET.get("question_text", "")}

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[ServiceForm]:
        form = cast(type[EntryForm], super().get_form(request, *args, **kwargs))
        gap = _gap_of(request) if request.method == "GET" else None
        form.proposed_phrasings = gap.wordings if gap else ()
        return form

    def save_with_service(
        self, request: HttpRequest, obj: AnswerCache, form: EntryForm, change: bool
    ) -> None:
        content, candidate, proposal = form.content(), _candidate_of(request), _proposal_of(request)
        note = stamp(request, form.cleaned_data["note"] or ("Edited" if change else "Created"))
        if change:
            based_on = form.cleaned_data["based_on"]
            services.update_entry(entry_id=obj.pk, content=content, stamp=note, based_on=based_on)
        else:
            obj.pk = services.create_entry(content=content, stamp=note).pk
            obj.refresh_from_db()
        if candidate:
            close_candidate(group_id=candidate.group.pk, now=note.now)
        if proposal:
            proposals.close(proposal.pk)
        citing.warn_of_sources(request, content.answer, content.passage_ids)
        for collision in find_collisions(tidied(content), entry_id=obj.pk):
            link = reverse("admin:answercache_answercache_change", args=[collision.entry.pk])
            message = 'This entry collides with <a href="{}"><u>{}</u></a>, which answers “{}”.'
            messages.warning(
                request, format_html(message, link, collision.entry, collision.wording)
            )
        if not obj.is_valid:
            messages.warning(request, "The entry is retired, and not served until you restore it.")
        elif not content.answer:
            messages.warning(request, "The entry is not served until it has an answer.")

    @admin.display(ordering="question_text")
    def question(self, entry: AnswerCache) -> str:
        pin = "push_pin" if entry.is_pinned else ""
        markup = '<span class="entry-title">{}<i class="material-symbols-outlined">{}</i></span>'
        return format_html(markup, truncatechars(entry.question_text, 110), pin)

    @display(label={"served": "success", "awaiting": "warning", "withheld": "danger"})
    def state(self, entry: AnswerCache) -> str:
        if not entry.is_valid:
            return "retired"
        if entry.is_awaiting_answer:
            return "awaiting"
        return "withheld" if is_withheld(entry.passage_ids) else "served"

    @admin.display(ordering="phrasing_count")
    def phrasings(self, entry: Any) -> int:
        return int(entry.phrasing_count)

    @admin.display(ordering="hit_count")
    def hits(self, entry: AnswerCache) -> str:
        return f"{entry.hit_count:,}"

    @admin.display(ordering="last_hit_at")
    def last_hit(self, entry: AnswerCache) -> str:
        return ago(entry.last_hit_at)

    @admin.display(ordering="acceptance_rate")
    def acceptance(self, entry: AnswerCache) -> str:
        votes = f" of {entry.vote_count:,}" if entry.vote_count else ""
        return share(entry.acceptance_rate) + votes

    @admin.action(description="Pin", permissions=["change"])
    def pin(self, request: HttpRequest, queryset: QuerySet[AnswerCache]) -> None:
        _apply(request, queryset, partial(services.pin_entries, is_pinned=True), "Pinned")

    @admin.action(description="Unpin", permissions=["change"])
    def unpin(self, request: HttpRequest, queryset: QuerySet[AnswerCache]) -> None:
        _apply(request, queryset, partial(services.pin_entries, is_pinned=False), "Unpinned")

    @admin.action(description="Retire", permissions=["change"])
    def retire(self, request: HttpRequest, queryset: QuerySet[AnswerCache]) -> None:
        _apply(request, queryset, services.retire_entries, "Retired")

    @admin.action(description="Restore", permissions=["change"])
    def restore(self, request: HttpRequest, queryset: QuerySet[AnswerCache]) -> None:
        _apply(request, queryset, services.restore_entries, "Restored")

    @admin.action(description="Export as xlsx", permissions=["view"])
    def export(self, request: HttpRequest, queryset: QuerySet[AnswerCache]) -> HttpResponse:
        return transfer.download(FaqEntry.objects.filter(pk__in=_ids(queryset)), "xlsx")


def _apply(
    request: HttpRequest, queryset: QuerySet[AnswerCache], service: Callable[..., int], done: str
) -> None:
    with reporting(request):
        report_count(request, done, service(entry_ids=_ids(queryset), stamp=stamp(request, done)))


def _ids(queryset: QuerySet[AnswerCache]) -> list[UUID]:
    return list(queryset.values_list("pk", flat=True))


def _candidate_of(request: HttpRequest) -> Candidate | None:
    group_id = request.GET.get("candidate", "")
    group = open_groups().filter(pk=group_id[:18]).first() if group_id.isdecimal() else None
    return describe(group) if group else None


def _proposal_of(request: HttpRequest) -> FaqProposal | None:
    ids = citing.ids_in(request.GET.get("proposal"))
    return proposals.open_proposals().filter(pk__in=ids).first() if ids else None


def _gap_of(request: HttpRequest) -> Gap | None:
    subject_id = request.GET.get("gap", "")
    if not (subject_id.isdecimal() and user_of(request).has_perm(roles.CHANGE_FAQ)):
        return None
    subject = open_subjects().filter(pk=subject_id[:18]).first()
    return describe_gap(subject) if subject else None

"""The sites that carry the chat widget, and the script tag of each."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminColorInputWidget,
    UnfoldAdminTextareaWidget,
)

from apps.accounts.authentication import user_of
from apps.accounts.models import Site
from apps.console.admin.base import ServiceAdmin, ServiceForm
from apps.core.modes import Mode
from apps.vault.libraries import access
from apps.vault.models import Library
from apps.widget import limits, sites

_SECTIONS = {
    None: ("name", "is_active", "origins"),
    "Look": ("colour", "greeting", "starters", "contact_link"),
    "Answers": ("libraries", "modes"),
    "Visitors": ("visitor_limit", "address_limit", "daily_limit", "keep_days"),
}


class LineListField(forms.Field):
    widget = UnfoldAdminTextareaWidget({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: str | None) -> list[str]:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class SiteForm(ServiceForm):
    fields_by_error = {name: name for names in _SECTIONS.values() for name in names}

    origins = LineListField(
        help_text="Where its pages are, one a line, such as https://shop.example. No other may ask."
    )
    starters = LineListField(
        required=False,
        label="Opening questions",
        help_text=f"Buttons under the greeting: up to {sites.MOST_STARTERS}, one a line.",
    )
    libraries = forms.ModelMultipleChoiceField(
        Library.objects.order_by("name"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Visitors are anonymous, so these become public, as the FAQ does.",
    )
    modes = forms.MultipleChoiceField(
        choices=Mode.choices,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="With several, the visitor chooses. Contemplate and Council cost several calls.",
    )

    may_publish = False

    class Meta:
        widgets = {
            "colour": UnfoldAdminColorInputWidget,
            "greeting": UnfoldAdminTextareaWidget({"rows": 2}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["libraries"] = list(self.instance.libraries.all())
        if "libraries" in self.fields:
            self.fields["libraries"].disabled = not self.may_publish


@admin.register(Site)
class SiteAdmin(ServiceAdmin):
    form = SiteForm
    change_form_template = "admin/console/site_form.html"
    fieldsets = tuple((title, {"fields": names}) for title, names in _SECTIONS.items())
    list_display = ("name", "is_active", "origins", "library_names", "visitors", "budget")
    search_fields = ("name",)
    ordering = ("name",)
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Site]:
        anonymous = Count("visits", filter=Q(visits__user__is_visitor=True))
        return Site.objects.prefetch_related("libraries").annotate(visitor_count=anonymous)

    @admin.display(description="Libraries")
    def library_names(self, site: Site) -> str:
        return ", ".join(sorted(library.name for library in site.libraries.all())) or "None"

    @admin.display(ordering="visitor_count")
    def visitors(self, site: Any) -> str:
        return f"{site.visitor_count:,}"

    @admin.display(description="Today's budget")
    def budget(self, site: Site) -> str:
        return f"{limits.used_today(site, timezone.now()):,} of {site.daily_limit:,} used"

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)
        # A site would otherwise be a way to read any library.
        form.may_publish = access.may(user_of(request), access.CHANGE)
        return form

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if site := kwargs.get("obj"):
            server = request.build_absolute_uri("/").rstrip("/")
            tag = sites.script_tag(site, server)
            context |= {"server": server, "tag": tag, "budget": self.budget(site)}
        return super().render_change_form(request, context, **kwargs)

    def save_with_service(self, request: HttpRequest, obj: Site, form: Any, change: bool) -> None:
        sites.save_site(site=obj, libraries=form.cleaned_data["libraries"])

    def response_post_save_add(self, request: HttpRequest, obj: Site) -> HttpResponseRedirect:
        """To its script tag."""
        return HttpResponseRedirect(reverse("admin:accounts_site_change", args=[obj.pk]))

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        found = list(objs)
        listed = [f"{site}, with its visitors and their conversations" for site in found]
        counts = {"sites": len(found), "visitors": sum(site.visitor_count for site in found)}
        return listed, counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Site) -> None:
        sites.delete_site(site=obj)

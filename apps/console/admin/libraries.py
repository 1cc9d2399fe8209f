"""Libraries and who reads them. Each one's documents have a page of their own."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from apps.console.admin import library_documents
from apps.console.admin.base import ServiceAdmin, ServiceForm
from apps.vault.libraries import services
from apps.vault.models import Library, Status

_READERS = ("groups", "services", "sites")


class LibraryForm(ServiceForm):
    fields_by_error = {"name": "name"}


@admin.register(Library)
class LibraryAdmin(ServiceAdmin):
    form = LibraryForm
    fieldsets = (
        (None, {"fields": ("name",)}),
        ("Readers", {"fields": ("is_for_everyone", *_READERS)}),
    )
    list_display = ("documents_link", "size", "readers", "settings_link")
    list_display_links = None
    search_fields = ("name",)
    ordering = ("name",)
    actions = None

    def get_urls(self) -> list[URLPattern]:
        return [*library_documents.urls(), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Library]:
        failed = Q(holder__documents__status=Status.FAILED)
        return Library.objects.prefetch_related(*_READERS).annotate(
            held=Count("holder__documents"), failed=Count("holder__documents", filter=failed)
        )

    @admin.display(description="Name", ordering="name")
    def documents_link(self, library: Library) -> str:
        return format_html('<a class="link" href="{}">{}</a>', _documents_url(library), library)

    @admin.display(description="Documents", ordering="held")
    def size(self, library: Any) -> str:
        return f"{library.held:,}" + (f" ({library.failed:,} failed)" if library.failed else "")

    @admin.display(description="Readers")
    def readers(self, library: Library) -> str:
        return library_documents.describe_readers(library)

    @admin.display(description="")
    def settings_link(self, library: Library) -> str:
        url = reverse("admin:vault_library_change", args=[library.pk])
        return format_html('<a class="link" href="{}">Name and readers</a>', url)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "services":
            kwargs["queryset"] = services.service_accounts()
        if db_field.name in _READERS:
            return db_field.formfield(widget=UnfoldAdminCheckboxSelectMultipleWidget, **kwargs)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_with_service(
        self, request: HttpRequest, obj: Library, form: Any, change: bool
    ) -> None:
        services.save_library(library=obj, **{name: form.cleaned_data[name] for name in _READERS})

    def response_post_save_add(self, request: HttpRequest, obj: Library) -> HttpResponseRedirect:
        return HttpResponseRedirect(_documents_url(obj))

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        libraries = list(objs)
        listed = [f"{it}, with its documents and every answer made from them" for it in libraries]
        counts = {"libraries": len(libraries), "documents": sum(it.held for it in libraries)}
        return listed, counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Library) -> None:
        services.delete_library(library=obj)


def _documents_url(library: Library) -> str:
    return reverse("admin:library_documents", args=[library.pk])

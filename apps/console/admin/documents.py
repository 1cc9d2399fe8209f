"""Documents that are not indexed, for whoever runs the service. Their text is never shown."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from unfold.admin import ModelAdmin
from unfold.decorators import display

from apps.core.errors import AppError
from apps.vault import editions
from apps.vault.models import Document, Status
from apps.vault.services import retry_document


@admin.register(Document)
class UnindexedDocumentAdmin(ModelAdmin):
    list_display = fields = readonly_fields = (
        "file_name",
        "user",
        "state",
        "progress",
        "error",
        "updated_at",
    )
    list_display_links = None
    list_filter = ("status",)
    search_fields = ("file_name", "user__username")
    ordering = ("status", "-updated_at")
    actions = ("retry",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return Document.objects.exclude(status=Status.READY).select_related("user")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @display(label={Status.FAILED: "danger", Status.PROCESSING: "info"}, ordering="status")
    def state(self, document: Document) -> str:
        return document.status

    def progress(self, document: Document) -> str:
        found = editions.progress_of([document]).get(document.pk)
        return f"{found.percent}%" if found else ""

    @admin.action(description="Retry indexing", permissions=["change"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Document]) -> None:
        documents = list(queryset)
        queued = sum(map(_retry_if_failed, documents))
        if queued:
            messages.success(request, f"Queued {queued} document{pluralize(queued)} for indexing.")
        if left := len(documents) - queued:
            messages.warning(request, f"Skipped {left}: only a failed document can be retried.")


def _retry_if_failed(document: Document) -> bool:
    if document.status != Status.FAILED:
        return False
    try:
        retry_document(user_id=document.user_id, document_id=document.pk)
    except AppError:
        # Its owner replaced or deleted it meanwhile.
        return False
    return True

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.chat import knowledge
from apps.chat.models import KnowledgeNote
from apps.console.admin.base import ServiceAdmin


@admin.register(KnowledgeNote)
class KnowledgeNoteAdmin(ServiceAdmin):
    fields = ("title", "kind", "body", "is_active")
    list_display = ("title", "kind", "is_active", "updated_at")
    list_filter = ("kind", "is_active")
    search_fields = ("title", "body")
    ordering = ("kind", "title")

    def save_with_service(
        self, request: HttpRequest, obj: KnowledgeNote, form: Any, change: bool
    ) -> None:
        knowledge.save_note(note=obj)

    def delete_model(self, request: HttpRequest, obj: KnowledgeNote) -> None:
        knowledge.delete_note(note=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[KnowledgeNote]) -> None:
        for note in queryset:
            knowledge.delete_note(note=note)

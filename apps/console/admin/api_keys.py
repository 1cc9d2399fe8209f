"""API keys: issued once, shown once, and revoked but never deleted."""

from typing import Any

from django.contrib import admin, messages
from django.db import IntegrityError
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone
from unfold.admin import ModelAdmin
from unfold.decorators import action

from apps.accounts import keys
from apps.accounts.authentication import user_of
from apps.accounts.models import ApiKey
from apps.console.admin.accounts import manageable_users
from apps.console.admin.base import console_page

_ISSUED_ALREADY = (
    "This key was issued already, and cannot be shown again. "
    "If you did not copy it, revoke it and add another."
)


@admin.register(ApiKey)
class ApiKeyAdmin(ModelAdmin):
    list_display = ("__str__", "name", "user", "is_service", "created_at", "state")
    list_filter = ("is_service", ("revoked_at", admin.EmptyFieldListFilter))
    list_select_related = ("user",)
    search_fields = ("prefix", "name", "user__username")
    autocomplete_fields = ("user",)
    actions = ("revoke",)
    actions_submit_line = ("revoke_this",)

    def state(self, key: ApiKey) -> str:
        if key.revoked_at:
            return f"Revoked on {key.revoked_at:%Y-%m-%d}"
        return "Active" if key.user.is_active else "Account disabled"

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        active = list(queryset.filter(revoked_at=None))
        for key in active:
            keys.revoke_key(key_id=key.pk, now=timezone.now())
            self.log_change(request, key, "Revoked.")
        if active:
            revoked = f"Revoked {len(active)} key{pluralize(active)}"
            messages.success(request, f"{revoked}. Requests are refused from now on.")
        else:
            messages.info(request, "Revoked already.")

    @action(description="Revoke", permissions=["change"])
    def revoke_this(self, request: HttpRequest, key: ApiKey) -> None:
        self.revoke(request, ApiKey.objects.filter(pk=key.pk))

    def get_actions_submit_line(self, request: HttpRequest, object_id: int | str) -> list[Any]:
        key = self.get_object(request, str(object_id))
        is_revocable = key and not key.revoked_at
        return super().get_actions_submit_line(request, object_id) if is_revocable else []

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        is_managed = Q(user__in=manageable_users(request)) | Q(user=user_of(request))
        return ApiKey.objects.filter(is_managed)

    def get_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["user", "name", "is_service", *(["state", "created_at"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["user", "is_service", "state", "created_at"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        users = manageable_users(request)
        return super().formfield_for_foreignkey(db_field, request, queryset=users, **kwargs)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = self.get_form(request)(request.POST)
        if self.has_add_permission(request) and form.is_valid():
            return self._issue(request, form.cleaned_data)
        response: HttpResponse = super().add_view(request, *args, **kwargs)
        return response

    def _issue(self, request: HttpRequest, fields: dict[str, Any]) -> HttpResponse:
        """The key is in this one response, and never in the session or a message cookie."""
        # The CSRF token is masked anew each time the form is drawn, so only a resend is the same.
        sent = keys.digest(f"{user_of(request).pk} {request.POST.urlencode()}")
        try:
            secret = keys.create_key(**fields, request_digest=sent)
        except IntegrityError:
            earlier = get_object_or_404(ApiKey, request_digest=sent)
            messages.warning(request, _ISSUED_ALREADY)
            return redirect("admin:accounts_apikey_change", earlier.pk)
        self.log_addition(request, ApiKey.objects.get(request_digest=sent), "Issued.")
        context = {"secret": secret, "holder": fields["user"]}
        return console_page(request, "new_key", "New API key", context)

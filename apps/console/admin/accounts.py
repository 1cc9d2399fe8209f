"""Users, groups and API keys. A user's profile and content appear on none of these pages."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin

from apps.accounts import keys
from apps.accounts.authentication import user_of
from apps.accounts.models import ApiKey, User
from apps.accounts.services import close_account
from apps.console.admin.base import console_page

admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], ModelAdmin):
    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    list_display = ("username", "email", "external_id", "is_active", "is_staff", "last_login")
    list_filter = ("is_active", "is_staff", "groups")
    search_fields = ("username", "email", "external_id")
    autocomplete_fields = ("groups",)
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active")}),
        ("Console access", {"fields": ("is_staff", "groups", "is_superuser")}),
        ("Record", {"fields": ("service", "external_id", "date_joined", "last_login")}),
    )

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        record = ["service", "external_id", "date_joined", "last_login"]
        may_grant = user_of(request).is_superuser and not (obj and obj.service_id)
        return record if may_grant else [*record, "is_staff", "groups", "is_superuser"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return manageable_users(request)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Django lets a list be filtered by any column, which would reveal a profile bit by bit.
        return lookup.partition("__")[0] in self.list_filter

    def get_deleted_objects(self, objs: Iterable[User], request: HttpRequest) -> Any:
        """Django's own summary would list the titles of the user's documents."""
        accounts = [f"{user}, with all their documents, conversations and keys" for user in objs]
        return accounts, {"accounts": len(accounts)}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        close_account(user=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            close_account(user=user)


@admin.register(ApiKey)
class ApiKeyAdmin(ModelAdmin):
    list_display = ("__str__", "name", "user", "is_service", "created_at", "is_active")
    list_filter = ("is_service", ("revoked_at", admin.EmptyFieldListFilter))
    list_select_related = ("user",)
    search_fields = ("prefix", "name", "user__username")
    autocomplete_fields = ("user",)
    fields = ("user", "name", "is_service")
    actions = ("revoke",)

    @admin.display(boolean=True, description="Active")
    def is_active(self, key: ApiKey) -> bool:
        return key.revoked_at is None

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            keys.revoke_key(key_id=key.pk, now=timezone.now())
            self.log_change(request, key, "Revoked.")
        self.message_user(request, "Revoked. Requests with these keys are refused from now on.")

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["user", "is_service"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        users = manageable_users(request)
        return super().formfield_for_foreignkey(db_field, request, queryset=users, **kwargs)

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """The key is in this one response, and never in the session or a message cookie."""
        form = self.get_form(request)(request.POST)
        if not (self.has_add_permission(request) and form.is_valid()):
            response: HttpResponse = super().add_view(request, *args, **kwargs)
            return response
        secret = keys.create_key(**form.cleaned_data)
        context = {"secret": secret, "holder": form.cleaned_data["user"]}
        return console_page(request, "new_key", "New API key", context)


def manageable_users(request: HttpRequest) -> QuerySet[User]:
    """Setting a colleague's password or making their key would borrow their rights."""
    users = User.objects.filter(held_library=None, is_visitor=False)
    users = users.defer("profile_summary").order_by("username")
    if user_of(request).is_superuser:
        return users
    return users.filter(is_staff=False, is_superuser=False)

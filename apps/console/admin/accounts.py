"""Users and groups. A user's profile and content appear on none of these pages."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin

from apps.accounts import superusers
from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.accounts.services import close_account
from apps.core.errors import Conflict

_RECORD = ("service", "issuer", "external_id", "date_joined", "last_login")

admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    """Whoever could change a group could grant themselves any right, or take a colleague's."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return user_of(request).is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return user_of(request).is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return user_of(request).is_superuser


class UserForm(unfold_forms.UserChangeForm):
    def clean(self) -> Any:
        # The form does not offer these, but one that sends them should not seem to succeed.
        if self.instance.issuer and self.data.keys() & {"is_staff", "is_superuser"}:
            raise ValidationError("An identity provider's user cannot be staff.")
        if not all(self.cleaned_data.get(right, True) for right in superusers.RIGHTS):
            try:
                superusers.require_one_besides([self.instance.pk])
            except Conflict as refusal:
                raise ValidationError(refusal.message) from refusal
        return super().clean()


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], ModelAdmin):
    form = UserForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    list_display = ("username", "email", "external_id", "is_active", "is_staff", "last_login")
    list_filter = ("is_active", "is_staff", "groups")
    search_fields = ("username", "email", "external_id")
    autocomplete_fields = ("groups",)
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active")}),
        ("Console access", {"fields": ("is_staff", "groups", "is_superuser")}),
        ("Record", {"fields": _RECORD}),
    )

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        if not user_of(request).is_superuser or (obj and obj.service_id):
            return [*_RECORD, "is_staff", "groups", "is_superuser"]
        # A provider's user cannot be staff, but a group still lets them read its libraries.
        return [*_RECORD, "is_staff", "is_superuser"] if obj and obj.issuer else [*_RECORD]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return manageable_users(request)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Django lets a list be filtered by any column, which would reveal a profile bit by bit.
        return lookup.partition("__")[0] in self.list_filter

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _whole_or_refused(request, partial(super().delete_view, request, *args, **kwargs))

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _whole_or_refused(
            request, partial(super().response_action, request, *args, **kwargs)
        )

    def get_deleted_objects(self, objs: Iterable[User], request: HttpRequest) -> Any:
        """Django's own summary would list the titles of the user's documents."""
        ids = [user.pk for user in objs]
        superusers.require_one_besides(ids)
        total = len(ids) + _count_end_users(ids)
        return [_what_is_erased(user) for user in objs], {"accounts": total}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        _close_accounts(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        _close_accounts(request, list(queryset))


def manageable_users(request: HttpRequest) -> QuerySet[User]:
    """Setting a colleague's password or making their key would borrow their rights."""
    users = User.objects.filter(held_library=None, is_visitor=False)
    users = users.defer("profile_summary").order_by("username")
    if user_of(request).is_superuser:
        return users
    return users.filter(is_staff=False, is_superuser=False)


def _whole_or_refused(request: HttpRequest, view: Callable[[], Any]) -> HttpResponse:
    try:
        with transaction.atomic():
            response: HttpResponse = view()
    except Conflict as refusal:
        messages.error(request, f"Nobody was deleted. {refusal.message}")
        return redirect("admin:accounts_user_changelist")
    return response


def _count_end_users(ids: Collection[int]) -> int:
    return User.objects.filter(service__in=ids).exclude(pk__in=ids).count()


def _what_is_erased(user: User) -> str:
    number = _count_end_users([user.pk])
    others = f" and the {number:,} end user{pluralize(number)} of this service" if number else ""
    return f"{user}{others}, with all their documents, conversations and keys"


def _close_accounts(request: HttpRequest, users: Collection[User]) -> None:
    number = _count_end_users([user.pk for user in users])
    for user in users:
        close_account(user=user)
    if number:
        erased = f"{number:,} end {pluralize(number, 'user was,users were')} erased"
        messages.info(request, f"{erased} with their service account.")

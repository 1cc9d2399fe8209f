"""What the console's pages have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from apps.accounts.authentication import user_of
from apps.answercache.faq.writing import Stamp
from apps.console.queues import QUEUES
from apps.core.errors import AppError

_REFUSAL = "console.refusal"


def stamp(request: HttpRequest, note: str) -> Stamp:
    return Stamp(user_of(request).pk, note, timezone.now())


def route(
    pattern: str, view: Callable[..., HttpResponse], name: str, *permissions: str
) -> URLPattern:
    guarded = permission_required(permissions, raise_exception=True)(view)
    return path(pattern, admin.site.admin_view(guarded), name=name)


def console_page(
    request: HttpRequest, template: str, title: str, context: Mapping[str, Any]
) -> TemplateResponse:
    values = {**admin.site.each_context(request), "title": title, **context}
    return TemplateResponse(request, f"admin/console/{template}.html", values)


def report_count(request: HttpRequest, done: str, count: int) -> None:
    if count:
        messages.success(request, f"{done} {count} {pluralize(count, 'entry,entries')}.")
    else:
        messages.info(request, f"Nothing changed: your selection was already {done.lower()}.")


def uuid_or_none(text: str | None) -> UUID | None:
    try:
        return forms.UUIDField().to_python(text)
    except ValidationError:
        return None


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Tell the user how an action went, in the service's own words if it refused.

    With no `success`, the block says for itself what it did.
    """
    try:
        yield
    except AppError as error:
        messages.error(request, error.message)
    else:
        if success:
            messages.success(request, success)


class LinesField(forms.CharField):
    def __init__(self, *, rows: int, **kwargs: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextareaWidget({"rows": rows}), **kwargs)


class NoteField(forms.CharField):
    def __init__(self) -> None:
        widget = UnfoldAdminTextInputWidget
        super().__init__(required=False, max_length=200, widget=widget, label="Note for history")


class ServiceForm(forms.ModelForm[Any]):
    refusal: AppError | None = None
    # The form's names for the fields that a service's error may name.
    fields_by_error: Mapping[str | None, str] = {}

    def clean(self) -> dict[str, Any] | None:
        if self.refusal:
            self.add_error(self.fields_by_error.get(self.refusal.field), self.refusal.message)
        return super().clean()


class _Validated(Exception):
    """Carries a valid form out of the transaction that Django's admin opens around it."""

    def __init__(self, form: ServiceForm, is_change: bool) -> None:
        self.form, self.is_change = form, is_change


class ServiceAdmin(ModelAdmin):
    """Saves through a service, which embeds before it opens a transaction of its own.

    If the service refuses, the form comes back as it was typed, with the reason.
    """

    form = ServiceForm
    warn_unsaved_form = True

    def save_with_service(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """In place of `save_model`. It runs outside any transaction."""
        raise NotImplementedError

    def save_model(self, request: HttpRequest, obj: Any, form: ServiceForm, change: bool) -> None:
        raise _Validated(form, change)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except _Validated as validated:
            form, change = validated.form, validated.is_change
        try:
            self.save_with_service(request, form.instance, form, change)
        except AppError as error:
            return self.refused(request, error, *args, **kwargs)
        log = self.log_change if change else self.log_addition
        log(request, form.instance, self.construct_change_message(request, form, [], not change))
        return (self.response_change if change else self.response_add)(request, form.instance)

    def refused(self, request: HttpRequest, error: AppError, *args: Any, **kwargs: Any) -> Any:
        """The form as it was typed. The other arguments are those of `changeform_view`."""
        request.META[_REFUSAL] = error
        return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[ServiceForm]:
        # Django builds a new form class for each call.
        form = cast(type[ServiceForm], super().get_form(request, *args, **kwargs))
        form.refusal = request.META.get(_REFUSAL)
        return form

    def response_post_save_add(self, request: HttpRequest, obj: Any) -> HttpResponseRedirect:
        return _back_to_queue(request) or super().response_post_save_add(request, obj)

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponseRedirect:
        return _back_to_queue(request) or super().response_post_save_change(request, obj)


def _back_to_queue(request: HttpRequest) -> HttpResponseRedirect | None:
    slug = request.GET.get("queue", "")
    if "gap" in request.GET:
        return HttpResponseRedirect(reverse("admin:faq_gaps"))
    if slug not in QUEUES:
        return None
    return HttpResponseRedirect(reverse("admin:review_queue", args=[slug]))

"""Import and export of the FAQ."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.http import content_disposition_header

from apps.answercache.faq.files import exporting, importing, reading
from apps.answercache.faq.files.planning import Effect
from apps.answercache.faq.selectors import exported_entries, load
from apps.answercache.models import FaqEntry
from apps.console import roles
from apps.console.admin.base import console_page, route, stamp
from apps.console.admin.changes import changes_context
from apps.core.errors import AppError

_CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
}


class ImportForm(forms.Form):
    file = forms.FileField(allow_empty_file=True, error_messages={"required": "Choose a file."})
    replace = forms.BooleanField(required=False)
    dry_run = forms.BooleanField(required=False)


def urls() -> list[URLPattern]:
    return [
        route("import/", import_page, "faq_import", roles.ADD_FAQ, roles.CHANGE_FAQ),
        route("export.<slug:kind>", export, "faq_export", roles.VIEW_FAQ),
    ]


def import_page(request: HttpRequest) -> HttpResponse:
    context = _run_import(request) if request.method == "POST" else {}
    return console_page(request, "import", "Import and export", context)


def export(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in exporting.FORMATS:
        raise Http404
    return download(exported_entries(), kind)


def download(entries: QuerySet[FaqEntry], kind: str) -> HttpResponse:
    content = exporting.FORMATS[kind]([saved.content for saved in load(entries)])
    headers = {"Content-Disposition": content_disposition_header(True, f"faq.{kind}")}
    return HttpResponse(content, _CONTENT_TYPES[kind], headers=headers)


def _run_import(request: HttpRequest) -> dict[str, Any]:
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        return {"problems": form.errors["file"]}
    upload, replaces, is_dry_run = (form.cleaned_data[name] for name in form.fields)
    try:
        file = reading.read_upload(upload)
        if is_dry_run:
            plan = importing.preview_import(file=file, replaces=replaces)
        else:
            note = stamp(request, f"Import of {upload.name}")
            plan = importing.import_file(file=file, replaces=replaces, stamp=note)
    except AppError as error:
        return {"problems": error.details.get("problems", [error.message])}
    changes = [step for step in plan.steps if step.outcome is not Effect.UNCHANGED]
    effects = changes_context(plan.edits, retiring=plan.retiring) if is_dry_run else {}
    return {"plan": plan, "changes": changes, "is_dry_run": is_dry_run, **effects}

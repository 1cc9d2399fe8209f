"""One library's page: its documents, their upload, and what a question would get from them."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from apps.accounts.authentication import user_of
from apps.chat.writing.call import answering_model
from apps.console import roles
from apps.console.admin.base import console_page, reporting, route
from apps.core.api.parsers import form_limit_bytes
from apps.core.errors import AppError, Invalid
from apps.core.modes import Mode
from apps.core.text import clean
from apps.providers.query import Query
from apps.retrieval.research.libraries import consult
from apps.retrieval.search.hybrid import search
from apps.vault import duplicates, editions, selectors, services, uploads
from apps.vault.libraries import access
from apps.vault.models import Document, Library, Status

_PAGE_SIZE = 50
_PASSAGES = 5


def urls() -> list[URLPattern]:
    documents = "<uuid:library_id>/documents/"
    one = f"{documents}<uuid:document_id>/"
    return [
        route(documents, documents_page, "library_documents", access.VIEW),
        route(f"{documents}upload/", upload, "library_upload", access.CHANGE),
        route(f"{one}replace/", replace, "library_replace", access.CHANGE),
        route(f"{one}retry/", retry, "library_retry", access.CHANGE),
        route(f"{one}delete/", delete, "library_delete", access.CHANGE),
    ]


def documents_page(request: HttpRequest, library_id: UUID) -> HttpResponse:
    library = get_object_or_404(Library, pk=library_id)
    named, question = (_typed(request, name) for name in ("name", "question"))
    page = Paginator(_listed(library, named), _PAGE_SIZE).get_page(request.GET.get("page"))
    copied, progress = duplicates.originals(page), editions.progress_of(page)
    has_model = answering_model(Mode.THOUGHTFUL) is not None
    context = {
        "library": library,
        "readers": describe_readers(library),
        "page": page,
        "documents": [
            (each, duplicates.warnings_of(each, copied.get(each.pk)), progress.get(each.pk))
            for each in page
        ],
        "indexing": selectors.indexing_count(library.holder_id),
        "name": named,
        "question": question,
        "has_model": has_model,
        "may_propose": has_model and user_of(request).has_perms([roles.ADD_FAQ, roles.CHANGE_FAQ]),
        "trial": _try(library, Query(question), has_model=has_model) if question else None,
        "largest_bytes": form_limit_bytes(),
        "largest_mb": settings.MAX_FILE_MB,
    }
    return console_page(request, "library", library.name, context)


def describe_readers(library: Library) -> str:
    named = ["Every signed-in user"] if library.is_for_everyone else []
    named += [f"the group {group}" for group in library.groups.all()]
    named += [f"users of {service}" for service in library.services.all()]
    named += [f"visitors of {site}" for site in library.sites.all()]
    return capfirst(", ".join(named)) or "Nobody yet"


@require_POST
def upload(request: HttpRequest, library_id: UUID) -> HttpResponse:
    library = get_object_or_404(Library, pk=library_id)
    if not (files := request.FILES.getlist("file")):
        messages.error(request, "Choose a file.")
    for file in files:
        try:
            messages.success(request, _store(library, file))
        except AppError as error:
            messages.error(request, f"{file.name}: {error.message}")
    return _back(library_id)


@require_POST
def replace(request: HttpRequest, library_id: UUID, document_id: UUID) -> HttpResponse:
    holder_id = get_object_or_404(Library, pk=library_id).holder_id
    try:
        if not (files := request.FILES.getlist("file")):
            raise Invalid("Choose a file.")
        messages.success(
            request, _replace(selectors.get_document(holder_id, document_id), files[0])
        )
    except AppError as error:
        messages.error(request, error.message)
    return _back(library_id)


@require_POST
def retry(request: HttpRequest, library_id: UUID, document_id: UUID) -> HttpResponse:
    holder_id = get_object_or_404(Library, pk=library_id).holder_id
    with reporting(request, "Queued for indexing."):
        services.retry_document(user_id=holder_id, document_id=document_id)
    return _back(library_id)


@require_POST
def delete(request: HttpRequest, library_id: UUID, document_id: UUID) -> HttpResponse:
    holder_id = get_object_or_404(Library, pk=library_id).holder_id
    with reporting(request, "Deleted. No answer that was made from it is served any more."):
        services.delete_document(user_id=holder_id, document_id=document_id)
    return _back(library_id)


def _listed(library: Library, named: str) -> QuerySet[Document]:
    """What needs a look comes first."""
    matches = Q(title__icontains=named) | Q(path__icontains=named) | Q(file_name__icontains=named)
    is_done = Case(When(status=Status.READY, then=1), default=0)
    documents = selectors.documents_of(library.holder_id).filter(matches)
    return documents.order_by(is_done, Lower("title"), "pk")


def _try(library: Library, query: Query, *, has_model: bool) -> dict[str, Any]:
    consulted = consult(access.only(library), query)
    return {
        "given": consulted.report(for_model=has_model),
        "is_sure": consulted.must_be_cited or not has_model,
        "found": search(user_id=library.holder_id, query=query, limit=_PASSAGES),
    }


def _store(library: Library, file: "UploadedFile[bytes]") -> str:
    """An edited file must not stand beside its old text."""
    name = uploads.safe_file_name(file.name or "")
    namesakes = selectors.documents_of(library.holder_id).filter(
        file_name=name, path__in=["", name]
    )
    if older := namesakes.order_by("created_at").last():
        return _replace(older, file)
    services.add_document(user_id=library.holder_id, title="", file_name=name, content=file)
    return f"Added {name}."


def _replace(older: Document, file: "UploadedFile[bytes]") -> str:
    name = uploads.safe_file_name(file.name or "")
    newer = services.replace_document(
        user_id=older.user_id, document_id=older.pk, title="", file_name=name, content=file
    )
    if newer.status == Status.READY:
        return f"{name} is what the library holds already."
    return f"Replaced “{older.title}” with {name}."


def _typed(request: HttpRequest, name: str) -> str:
    return clean(request.GET.get(name, "")).strip()[: settings.MAX_QUESTION_CHARS]


def _back(library_id: UUID) -> HttpResponse:
    return redirect(reverse("admin:library_documents", args=[library_id]))

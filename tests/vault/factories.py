"""Documents made as the product makes them: through its services, with every receiver on."""

from datetime import timedelta

from django.utils import timezone

from apps.vault import services, uploads
from apps.vault.indexing import job
from apps.vault.libraries.services import save_library
from apps.vault.models import Library, Revision, State, Status


def pending_document(user, title, text):
    return services.add_document(
        user_id=user.pk, title=title, file_name=uploads.text_file_name(title), content=text.encode()
    )


def pending_replacement(document, text, title=None):
    return services.replace_document(
        user_id=document.user_id,
        document_id=document.pk,
        title=title or document.title,
        file_name=document.file_name,
        content=text.encode(),
    )


def index(document):
    """Do what a worker would with the document's waiting revision, whatever comes of it."""
    for revision in document.revisions.filter(state=State.WAITING):
        job.index_revisions([revision.pk])
    document.refresh_from_db()
    return document


def indexed_document(user, title, text):
    document = index(pending_document(user, title, text))
    assert document.status == Status.READY, document.error
    return document


def replace_text(document, text):
    pending_replacement(document, text)
    return index(document)


def an_hour_passes():
    past = timezone.now() - timedelta(hours=1)
    Revision.objects.update(queued_at=past)
    Revision.objects.exclude(lease_until=None).update(lease_until=past)
    Revision.objects.exclude(retry_at=None).update(retry_at=past)


def library_of(name="Help centre", *, everyone=True, groups=(), services=(), sites=(), **documents):
    """Each further argument is a document's title and text."""
    library = Library(name=name, is_for_everyone=everyone)
    save_library(library=library, groups=groups, services=services, sites=sites)
    for title, text in documents.items():
        indexed_document(library.holder, title, text)
    return library


def document_in(library, title):
    return library.holder.documents.get(title=title)

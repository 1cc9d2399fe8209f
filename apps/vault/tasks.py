from celery import shared_task
from django.utils import timezone

from apps.core.queue import enqueue
from apps.vault import storage
from apps.vault.indexing import batches, job, retries
from apps.vault.libraries import erasing


@shared_task
def index_revision(revision_id: str) -> None:
    """The tasks of the files that it takes along will find nothing to do."""
    for unfinished in job.index_revisions(batches.batch_of(revision_id)):
        enqueue(index_revision, str(unfinished), delay=retries.QUICK_PAUSE_SECONDS)


@shared_task
def recover_stuck() -> None:
    for revision_id in retries.find_stuck(now=timezone.now()):
        enqueue(index_revision, str(revision_id))
    storage.erase_leftovers()


@shared_task
def erase_deleted_library_text() -> None:
    erasing.erase_deleted(now=timezone.now())

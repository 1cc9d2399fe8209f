from celery import shared_task
from django.utils import timezone

from apps.core.queue import enqueue
from apps.vault import files, indexing, recovery, selectors


@shared_task
def index_revision(revision_id: str) -> None:
    """The tasks of the files that it takes along will find nothing to do."""
    for unfinished in indexing.index_revisions(selectors.batch_of(revision_id)):
        enqueue(index_revision, str(unfinished), delay=indexing.QUICK_RETRY_SECONDS)


@shared_task
def recover_stuck() -> None:
    for revision_id in recovery.find_stuck(now=timezone.now()):
        enqueue(index_revision, str(revision_id))
    files.erase_leftovers()

from uuid import UUID

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from apps.core import redis
from apps.core.queue import enqueue
from apps.vault import editions, storage
from apps.vault.indexing import batches, job, lanes, retries
from apps.vault.libraries import erasing
from apps.vault.models import Lane

_ASK_AGAIN_SECONDS = 1
# After this long, a turn's message is taken to be lost.
_TURN_QUEUED_SECONDS = 15
_ERASING = "editions:erasing"
_ERASING_SECONDS = 120


@shared_task
def index_revision(revision_id: str) -> None:
    """The tasks of the files that it takes along will find nothing to do."""
    request = index_revision.request
    try:
        if request.called_directly or request.is_eager:
            # A program that runs it in its own process counts on no worker to go on with it.
            _index(revision_id, job.TO_THE_END)
        elif lanes.goes_at_once(revision_id):
            _take_step(revision_id, takes_long_steps=False)
    finally:
        _queue_what_waits()


@shared_task
def take_turn(lane_name: str) -> None:
    lane = Lane(lane_name)
    redis.release(_turn_key(lane))
    if (seat := lanes.take_seat(lane)) is None:
        # Whoever sits there queues the next turn, but another machine may have a seat now.
        if redis.claim(f"indexing:asked:{lane}", seconds=_ASK_AGAIN_SECONDS):
            enqueue(take_turn, lane, delay=_ASK_AGAIN_SECONDS)
        return
    try:
        if revision_id := lanes.next_in(lane):
            _take_step(revision_id, takes_long_steps=lane == Lane.LONG)
    finally:
        lanes.leave(seat)
        _queue_what_waits()


@shared_task
def recover_stuck() -> None:
    now = timezone.now()
    for revision_id in retries.find_stuck(now=now):
        enqueue(index_revision, str(revision_id))
    editions.discard_forgotten(now=now)
    _queue_what_waits()
    storage.erase_leftovers()


@shared_task
def erase_discarded() -> None:
    """One run at a time, so that it leaves threads to the queue's other tasks."""
    if redis.claim(_ERASING, seconds=_ERASING_SECONDS):
        try:
            editions.erase_discarded()
        finally:
            redis.release(_ERASING)


@shared_task
def erase_deleted_library_text() -> None:
    erasing.erase_deleted(now=timezone.now())


def queue_indexing(revision_id: UUID) -> None:
    """A file that goes to a lane gets no task, so an import never fills the queue."""
    if lanes.goes_at_once(revision_id):
        enqueue(index_revision, str(revision_id))
    else:
        transaction.on_commit(lambda: _queue_turn(Lane.SHORT))


def _queue_turn(lane: Lane) -> None:
    if redis.claim(_turn_key(lane), seconds=_TURN_QUEUED_SECONDS):
        enqueue(take_turn, lane)


def _turn_key(lane: Lane) -> str:
    return f"indexing:turn-queued:{lane}"


def _take_step(revision_id: UUID | str, *, takes_long_steps: bool) -> None:
    _index(revision_id, job.Pace(takes_long_steps, carries_on=lambda: False))


def _index(revision_id: UUID | str, pace: job.Pace) -> None:
    for unfinished in job.index_revisions(batches.batch_of(revision_id), pace):
        enqueue(index_revision, str(unfinished), delay=retries.QUICK_PAUSE_SECONDS)


def _queue_what_waits() -> None:
    for lane in lanes.with_work():
        _queue_turn(lane)
    if editions.has_discarded():
        enqueue(erase_discarded)

"""Who is indexed next."""

import os

import pytest

from apps.core import redis
from apps.runtime import workers
from apps.vault import services, signals, tasks
from apps.vault.indexing import job, lanes
from apps.vault.models import Document, Lane, Revision
from tests.formats.files import pdf
from tests.support.worker import as_a_worker
from tests.vault.factories import indexed_document, pending_document, pending_replacement
from tests.vault.indexing.long_texts import SLICES, long_document, take_steps


def own_task(document):
    """Runs it, and gives the status and lane that it leaves."""
    as_a_worker(tasks.index_revision, str(document.revisions.get(state="waiting").pk))
    lane = Revision.objects.filter(document=document).order_by("queued_at").last().lane
    return Document.objects.get(pk=document.pk).status, lane


def test_owners_take_turns_whatever_each_has_queued(user, other_user, worker, small_slices):
    owners = []

    def record(document, **_):
        owners.append(document.user_id)

    for owner, word in [(user, "walnut"), (user, "almond"), (other_user, "cashew")]:
        take_steps(long_document(owner, word), 1)
    signals.slice_indexed.connect(record)
    try:
        worker.drain()
    finally:
        signals.slice_indexed.disconnect(record)
    first, second = sorted([user.pk, other_user.pk])
    assert owners == [first, second] * SLICES + [user.pk] * SLICES
    assert set(Document.objects.values_list("status", "revisions__attempts")) == {("ready", 1)}


def test_a_note_does_not_wait_for_its_owners_long_file(user, small_slices):
    assert own_task(long_document(user, "walnut")) == ("processing", "short")
    assert own_task(pending_document(user, "Note", "Bins go out.")) == ("ready", "")


def test_a_flood_fills_no_queue_and_holds_up_nobodys_edit(user, other_user, worker):
    lease = indexed_document(user, "Lease", "Rent is 800.")
    worker.drain()
    flood = [pending_document(user, f"Note {n}", f"Text {n}." + " " * 3000) for n in range(10, 22)]
    assert workers.waiting_tasks("indexing") == 3
    assert own_task(flood[-1]) == ("pending", "short")
    assert own_task(pending_replacement(lease, "Rent is 950.")) == ("ready", "")
    assert own_task(pending_document(other_user, "Note", "Bins go out.")) == ("ready", "")
    worker.drain()
    assert not Document.objects.exclude(status="ready").exists()


def test_a_file_that_is_slow_to_read_moves_to_the_long_lane(user, worker, monkeypatch):
    monkeypatch.setattr(job, "_SHORT_READING_SECONDS", 0.001)
    scan = services.add_document(user_id=user.pk, title="", file_name="a.pdf", content=pdf("Hi"))
    assert own_task(scan) == ("processing", "long")
    worker.drain()
    assert Document.objects.values_list("status", "revisions__attempts").get() == ("ready", 1)


def test_turns_go_on_after_redis_has_lost_them(user, worker, small_slices):
    document = take_steps(long_document(user, "walnut"), 2)
    redis.attempt(lambda client: client.flushdb(), otherwise=None)
    tasks.recover_stuck()
    assert "apps.vault.tasks.index_revision" not in worker.drain()
    assert Document.objects.get(pk=document.pk).status == "ready"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_seat_is_one_process_s_until_it_leaves_or_dies():
    def another_process_gets(lane):
        if not (pid := os.fork()):
            os._exit(lanes.take_seat(lane) is None)
        return os.waitpid(pid, 0)[1] == 0

    seat = lanes.take_seat(Lane.SHORT)
    assert [another_process_gets(lane) for lane in Lane] == [False, True]
    lanes.leave(seat)
    assert [another_process_gets(lane) for lane in Lane] == [True, True]

import threading

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import OperationalError, connection
from django.utils import timezone

from apps.core import redis
from apps.formats.documents.types import Extracted
from apps.vault import revisions, services, tasks
from apps.vault.indexing import heartbeat, retries
from apps.vault.models import Erasure
from apps.vault.revisions import ClaimLost
from tests.support.model_server import Say
from tests.vault.factories import (
    an_hour_passes,
    index,
    indexed_document,
    pending_document,
    pending_replacement,
)


def claim(document):
    [held] = revisions.take([document.revisions.get(state="waiting").pk])
    return held


def status(document):
    document.refresh_from_db()
    return document.status


def queue_length():
    return redis.attempt(lambda client: client.llen(retries.QUEUE), otherwise=None)


def test_work_lost_with_redis_is_queued_again_once(user, worker):
    documents = [pending_document(user, f"Note {n}", f"Text {n}.") for n in range(3)]
    redis.attempt(lambda client: client.flushdb(), otherwise=None)
    for _ in range(3):
        an_hour_passes()
        tasks.recover_stuck()
    assert queue_length() == 3
    worker.drain()
    assert {status(document) for document in documents} == {"ready"}


def test_work_that_is_queued_or_alive_is_left_alone(user):
    pending_document(user, "Queued", "One.")
    running = pending_document(user, "Running", "Two.")
    an_hour_passes()
    claim(running)
    assert retries.find_stuck(now=timezone.now()) == []
    assert status(running) == "processing"


def test_a_dead_workers_job_is_taken_over_and_it_cannot_commit_late(user, worker):
    document = pending_document(user, "Lease", "Rent is due.")
    abandoned = claim(document)
    worker.drain()
    assert status(document) == "processing"
    an_hour_passes()
    tasks.recover_stuck()
    worker.drain()
    assert (status(document), document.chunks.count()) == ("ready", 1)
    with pytest.raises(ClaimLost):
        revisions.make_current({abandoned: Extracted([])}, {abandoned: []})
    with pytest.raises(ClaimLost):
        revisions.fail(abandoned, "Too late.")


def test_a_file_that_keeps_killing_its_worker_fails(user, sent):
    document = indexed_document(user, "Lease", "Rent is due.")
    pending_replacement(document, "Too much for any worker.")
    for _ in range(retries.QUICK_ATTEMPTS):
        assert claim(document)
        an_hour_passes()
        tasks.recover_stuck()
    assert (status(document), document.searchable) == ("failed", True)
    assert "cut short 3 times" in document.error
    assert sent[-1] == "document_restored"


def test_the_heartbeat_renews_the_lease(user, monkeypatch):
    held, renewed = claim(pending_document(user, "Lease", "Rent is due.")), threading.Event()
    an_hour_passes()
    release = heartbeat.sql.release_connection
    monkeypatch.setattr(heartbeat, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(heartbeat.sql, "release_connection", lambda: (release(), renewed.set()))
    with heartbeat.renewing([held]):
        assert renewed.wait(30)
    assert retries.release_abandoned() == []


def test_an_embedder_outage_is_shown_and_then_outlasted(user, worker, remote_embedder):
    remote_embedder.embedding_handler = lambda asked: Say(status=500)
    document = pending_document(user, "Lease", "Rent is due.")
    worker.drain()
    assert (status(document), document.revisions.get().attempts) == ("failed", 3)
    assert "will be tried again" in document.error

    remote_embedder.embedding_handler = None
    an_hour_passes()
    tasks.recover_stuck()
    worker.drain()
    assert (status(document), document.error) == ("ready", "")


def test_a_file_that_cannot_be_read_is_not_tried_again(user):
    document = index(pending_document(user, "Blank", " "))
    an_hour_passes()
    tasks.recover_stuck()
    assert status(document) == "failed"


def test_an_erasure_outlasts_an_outage_of_the_store(user, stored_files, monkeypatch):
    def unreachable(storage, name):
        raise OSError

    document = pending_document(user, "Lease", "Rent is due.")
    with monkeypatch.context() as outage:
        outage.setattr(FileSystemStorage, "delete", unreachable)
        services.delete_document(user_id=user.pk, document_id=document.pk)
    assert stored_files() == [b"Rent is due."]
    tasks.recover_stuck()
    assert (stored_files(), Erasure.objects.count()) == ([], 0)


def test_an_upload_whose_commit_went_unanswered_keeps_its_file(user, monkeypatch):
    commit = connection.commit

    def commit_and_lose_the_reply():
        commit()
        raise OperationalError

    with monkeypatch.context() as outage:
        outage.setattr(connection, "commit", commit_and_lose_the_reply)
        with pytest.raises(OperationalError):
            pending_document(user, "Lease", "Rent is due.")
    assert status(index(pending_document(user, "Lease", "Rent is due."))) == "ready"

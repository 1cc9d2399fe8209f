from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.db import connection

from apps.accounts.services import close_account
from apps.core.signals import export_requested
from apps.core.versions import read_versions
from apps.providers import registry
from apps.vault import reembedding, selectors, services, signals
from apps.vault.indexing import job
from apps.vault.models import Chunk, Document, Erasure, Revision
from tests.support.model_server import Say
from tests.vault.factories import (
    index,
    indexed_document,
    pending_document,
    pending_replacement,
    replace_text,
)

OLD, NEW = "The deposit is 800 euros.", "The deposit is 950 euros."
LONG = "\n\n".join(f"Paragraph {number} is about rent. " * 8 for number in range(70))


def texts(document):
    return list(document.chunks.order_by("position").values_list("text", flat=True))


def in_another_thread(action):
    def run(*args):
        try:
            return action(*args)
        finally:
            connection.close()

    return run


def while_embedding(server, action):
    """Run `action` once, between a job's claim and its commit."""

    def handler(asked):
        server.embedding_handler = None
        in_another_thread(action)()

    server.embedding_handler = handler


def test_the_title_is_embedded_but_not_stored_with_the_text(user):
    [chunk] = indexed_document(user, "Lease", OLD).chunks.all()
    assert chunk.text == OLD
    assert np.allclose(chunk.embedding, registry.embedder().embed([f"Lease\n{OLD}"])[0], atol=1e-3)


def test_old_text_is_out_of_service_before_any_worker_runs(user, sent, stored_files):
    document = indexed_document(user, "Lease", OLD)
    before = read_versions(user.pk)
    assert not pending_replacement(document, NEW).searchable
    assert read_versions(user.pk).vault != before.vault
    assert sent == ["document_indexed", "document_changed"]
    assert selectors.indexing_count(user.pk) == 1

    assert index(document).searchable
    assert (texts(document), stored_files()) == ([NEW], [NEW.encode()])
    assert selectors.indexing_count(user.pk) == 0


def test_a_new_title_alone_is_a_change_and_the_same_upload_is_none(user, sent):
    document = indexed_document(user, "Lease", OLD)
    assert pending_replacement(document, OLD).status == "ready"
    assert sent == ["document_indexed"]
    pending_replacement(document, OLD, title="Contract")
    assert index(document).title == "Contract"
    assert sent[1:] == ["document_changed", "document_indexed"]


def test_of_two_quick_replacements_the_later_wins(user, worker, stored_files):
    document = indexed_document(user, "Lease", OLD)
    pending_replacement(document, "The deposit is 875 euros.")
    pending_replacement(document, NEW)
    worker.drain()
    assert (texts(document), stored_files()) == ([NEW], [NEW.encode()])


def test_a_replacement_overtakes_a_job_under_way(user, remote_embedder):
    document = pending_document(user, "Lease", OLD)
    while_embedding(remote_embedder, lambda: pending_replacement(document, NEW))
    assert (index(document).status, texts(document)) == ("pending", [])
    assert texts(index(document)) == [NEW]


def test_a_task_that_arrives_several_times_at_once_indexes_once(user, sent):
    document = pending_document(user, "Lease", OLD)
    revision_id = document.revisions.get().pk
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(in_another_thread(job.index_revisions), [[revision_id]] * 4))
    job.index_revisions([revision_id])
    assert (texts(document), sent) == ([OLD], ["document_indexed"])


def test_nothing_comes_back_after_deletion(user, worker, remote_embedder, stored_files):
    def delete(document):
        services.delete_document(user_id=user.pk, document_id=document.pk)

    delete(pending_document(user, "Queued", OLD))
    running = pending_document(user, "Running", NEW)
    while_embedding(remote_embedder, lambda: delete(running))
    assert worker.drain().count("apps.vault.tasks.index_revision") == 2
    assert not any(model.objects.exists() for model in (Document, Revision, Chunk, Erasure))
    assert stored_files() == []


def test_an_embedder_that_fails_on_a_later_batch_leaves_nothing_partial(user, remote_embedder):
    def fail_after_the_first(asked):
        return Say(status=400) if "Paragraph 69" in asked.body["input"][-1] else None

    remote_embedder.embedding_handler = fail_after_the_first
    document = index(pending_document(user, "Lease", LONG))
    assert len(remote_embedder.embedding_requests) > 1
    assert (document.status, document.searchable, texts(document)) == ("failed", False, [])

    remote_embedder.embedding_handler = None
    services.retry_document(user_id=user.pk, document_id=document.pk)
    assert (index(document).status, len(texts(document))) == ("ready", 70)


def test_vectors_are_not_mixed_when_the_embedder_changes_mid_job(user, remote_embedder, settings):
    while_embedding(remote_embedder, lambda: setattr(settings, "EMBEDDER", "compatible:other"))
    document = indexed_document(user, "Lease", LONG)
    assert set(document.chunks.values_list("embedder", flat=True)) == {"compatible:other"}


def test_reembedding_keeps_the_rows_and_invalidates_nothing(user, model, settings, sent):
    [before] = indexed_document(user, "Lease", OLD).chunks.all()
    settings.EMBEDDER, steps = "compatible:e", []
    for _ in range(2):
        reembedding.reembed_all(progress=lambda *step: steps.append(step))
    after = Chunk.objects.get(pk=before.pk)
    assert after.embedder == "compatible:e"
    assert np.allclose(after.embedding, registry.embedder().embed([f"Lease\n{OLD}"])[0], atol=1e-3)
    assert (sent[1:], steps) == (["document_reembedded"], [("Documents", 1, 1)])


def test_a_receiver_that_breaks_fails_the_replacement_and_keeps_the_old_text(user):
    def receiver(**kwargs):
        raise ZeroDivisionError

    document = indexed_document(user, "Lease", OLD)
    signals.document_indexed.connect(receiver)
    try:
        with pytest.raises(ZeroDivisionError):
            replace_text(document, NEW)
    finally:
        signals.document_indexed.disconnect(receiver)
    document.refresh_from_db()
    assert (document.status, document.searchable, texts(document)) == ("failed", True, [OLD])


def test_closing_an_account_erases_its_files_only(user, other_user, stored_files):
    pending_replacement(indexed_document(user, "Lease", OLD), NEW)
    indexed_document(other_user, "Note", "Bob's.")
    close_account(user=user)
    assert stored_files() == [b"Bob's."]


def test_the_export_holds_the_owners_text_only(user, other_user):
    indexed_document(user, "Lease", OLD)
    indexed_document(other_user, "Lease", NEW)
    replies = export_requested.send(None, user_id=user.pk)
    [documents] = [reply["documents"] for _, reply in replies if "documents" in reply]
    assert [(it["title"], it["text"]) for it in documents] == [("Lease", OLD)]

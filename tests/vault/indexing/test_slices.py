"""A long text is indexed out of sight, a slice at a time."""

import errno
import io
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.accounts.services import close_account
from apps.answercache.invalidation import documents as invalidation
from apps.core import disk, sql
from apps.inventory.models import DocumentInventory
from apps.retrieval.models import IndexedSlice, PostingList, TermIndex
from apps.retrieval.search import passages
from apps.retrieval.search.by_text import match_text
from apps.retrieval.types import Scope
from apps.vault import reembedding, revisions, selectors, services, signals, stored_chunks, tasks
from apps.vault.indexing import reindexing, retries, slices, slicing
from apps.vault.libraries import access
from apps.vault.models import Chunk, Edition, Slice
from tests.answercache.factories import cached
from tests.support.model_server import Say
from tests.vault.factories import (
    an_hour_passes,
    index,
    indexed_document,
    library_of,
    pending_replacement,
)
from tests.vault.indexing.long_texts import (
    PARTS,
    SLICES,
    long_document,
    long_text,
    paragraph,
    take_steps,
)

pytestmark = pytest.mark.usefixtures("small_slices")


def found(api, query, method="hybrid"):
    reply = api.post("/api/v1/search", {"query": query, "limit": 20, "method": method})
    return [result["excerpt"] for result in reply.json()["results"]]


def all_of(word):
    return [paragraph(word, number) for number in range(PARTS)]


def stored_texts():
    return list(Chunk.stored.order_by("position").values_list("text", flat=True))


def leftovers():
    hidden = [Edition, Slice, IndexedSlice]
    parts = [Chunk.stored.exclude(edition=None), PostingList.objects.exclude(edition=None)]
    return [rows.model for rows in [*(it.objects for it in hidden), *parts] if rows.exists()]


def test_it_shows_progress_and_is_found_only_when_whole(user, api):
    indexed_document(user, "Note", "Bins go out on Thursday.")
    document = long_document(user, "walnut")
    path = f"/api/v1/documents/{document.pk}"
    assert api.get(path).json()["progress"] is None
    take_steps(document, 3)
    [shown, _] = api.get("/api/v1/documents").json()["results"]
    assert shown["status"] == "processing"
    assert shown["progress"] == {"done": 2, "total": SLICES, "percent": 66}
    assert found(api, "walnut WAL-0001") == ["Bins go out on Thursday."]
    assert match_text(Scope.of(user.pk, None, ()), "walnut").counts == {"walnut": 0}
    assert api.get(f"{path}/text").status_code == 409

    index(document)
    assert api.get(path).json()["progress"] is None
    assert api.get(f"{path}/text").json()["text"] == long_text("walnut")
    assert selectors.export(user.pk)["documents"][1]["text"] == long_text("walnut")
    assert found(api, "WAL-0008", "text")[0] == paragraph("walnut", 8)
    assert len(found(api, "walnut", "vector")) == PARTS + 1


def test_it_ends_as_it_would_in_one_piece(user, other_user, monkeypatch):
    def made(document):
        row = DocumentInventory.objects.get(document=document)
        scope = Scope.of(document.user_id, [document.pk], ())
        return [
            list(document.chunks.order_by("position").values_list("position", "heading", "text")),
            match_text(scope, "walnut WAL-0004 dry shelf").scores.values.tolist(),
            TermIndex.objects.values_list("chunk_count", "term_count").get(user=document.user),
            [row.auto_summary, row.topic_tags, bytes(row.key_terms), bytes(row.facet_vectors)],
        ]

    in_slices = index(long_document(user, "walnut"))
    monkeypatch.setattr(slicing, "WHOLE_BYTES", 10**6)
    whole = index(long_document(other_user, "walnut"))
    assert Edition.objects.get().document == in_slices
    assert made(in_slices)[:3] == made(whole)[:3]
    assert made(in_slices)[3][:3] == made(whole)[3][:3]
    vectors = [np.frombuffer(made(it)[3][3], "<f2") for it in (in_slices, whole)]
    assert np.allclose(*vectors, atol=1e-3)


def test_publishing_reads_and_writes_no_chunk(user, monkeypatch):
    monkeypatch.setattr(invalidation, "PAGE", 2)
    document = index(long_document(user, "walnut"))
    cached(user, "Who won the cup final?")
    pending_replacement(document, long_text("almond"))
    take_steps(document, 1 + SLICES)
    [claim] = revisions.take([document.revisions.get(state="waiting").pk])
    edition = slices.under_way(claim)
    chunks = slices.prepare(claim, edition)
    with CaptureQueriesContext(connection) as queries:
        revisions.make_current({claim: slices.facts_of(edition)}, {claim: chunks})
    on_chunks = [it["sql"] for it in queries if '"vault_chunk"' in it["sql"]]
    assert all("LIMIT" in it or '"edition_id" IS NULL' in it for it in on_chunks), on_chunks
    assert Chunk.stored.count() == 2 * PARTS


def test_a_killed_job_is_continued_however_often_while_it_gets_further(user, remote_embedder):
    document = take_steps(long_document(user, "walnut"), 1)
    for _ in range(max(SLICES, retries.QUICK_ATTEMPTS)):
        [killed] = revisions.take([document.revisions.get().pk])
        stale = slices.under_way(killed)
        an_hour_passes()
        retries.release_abandoned()
        take_steps(document, 1)
    sent = [text for asked in remote_embedder.embedding_requests for text in asked.body["input"]]
    assert sum("WAL-" in text for text in sent) == PARTS
    with pytest.raises(revisions.ClaimLost):
        slices.index_next(killed, stale)
    assert (index(document).status, stored_texts()) == ("ready", all_of("walnut"))


def test_an_outage_keeps_the_slices_and_the_old_text_and_a_refusal_erases_them(
    user, api, worker, remote_embedder
):
    document = indexed_document(user, "Stock", "One walnut is left.")
    pending_replacement(document, long_text("almond"))
    take_steps(document, 2)
    remote_embedder.embedding_handler = lambda asked: Say(status=500)
    worker.drain()
    for _ in range(retries.QUICK_ATTEMPTS):
        index(document)
    remote_embedder.embedding_handler = None
    assert (document.status, Edition.objects.get().slices_done) == ("failed", 1)
    assert found(api, "almond walnut") == ["One walnut is left."]
    assert len(passages.chunk_ids_of(Scope.of(user.pk, None, ()), document.pk)) == 1

    services.retry_document(user_id=user.pk, document_id=document.pk)
    remote_embedder.embedding_handler = lambda asked: Say(status=400)
    worker.drain()
    assert (leftovers(), stored_texts()) == ([], ["One walnut is left."])


@pytest.mark.parametrize("steps", [2, 2 + SLICES], ids=["midway", "finished"])
def test_an_edit_erases_the_long_text(user, api, worker, steps):
    document = take_steps(long_document(user, "walnut"), steps)
    pending_replacement(document, "Sold out.")
    index(document)
    assert found(api, "walnut WAL-0001") == ["Sold out."]
    worker.drain()
    assert (leftovers(), stored_texts()) == ([], ["Sold out."])
    assert TermIndex.objects.get().chunk_count == 1


@pytest.mark.parametrize("closes_account", [False, True])
def test_a_deletion_in_mid_slice_leaves_nothing(user, monkeypatch, closes_account):
    document, embed = take_steps(long_document(user, "walnut"), 2), slices.embedding.chunks_of

    def embed_and_delete(texts):
        chunks = embed(texts)
        if closes_account:
            close_account(user=user)
        else:
            services.delete_document(user_id=user.pk, document_id=document.pk)
        return chunks

    monkeypatch.setattr(slices.embedding, "chunks_of", embed_and_delete)
    tasks.take_turn("short")
    assert (leftovers(), stored_texts()) == ([], [])


def test_replaced_passages_are_out_of_service_before_they_are_erased(user):
    library = library_of(Stock=long_text("walnut"))
    document = library.holder.documents.get()
    old = list(document.chunks.values_list("pk", flat=True))
    pending_replacement(document, long_text("almond"))
    assert index(document).searchable
    assert Chunk.stored.filter(pk__in=old).count() == PARTS
    assert not Chunk.objects.filter(pk__in=old).exists()
    assert passages.load(Scope.of(None, None, [library.holder_id]), old) == []
    assert not access.readable_by(user.pk).in_service(old)


def test_only_answers_that_it_bears_on_or_never_saw_fall(user, monkeypatch):
    for module in (invalidation, stored_chunks):
        monkeypatch.setattr(module, "PAGE", 2)
    entries = [cached(user, it) for it in ("Is WAL-0008 in stock?", "Who won the cup final?")]

    def ask_meanwhile(**_):
        entries.append(cached(user, "How are glaciers formed?"))

    signals.edition_completed.connect(ask_meanwhile)
    try:
        index(long_document(user, "walnut"))
    finally:
        signals.edition_completed.disconnect(ask_meanwhile)
    for entry in entries:
        entry.refresh_from_db()
    assert [entry.is_valid for entry in entries] == [False, True, False]


def test_a_failed_replacement_of_it_leaves_unrelated_answers(user, monkeypatch):
    for module in (invalidation, stored_chunks):
        monkeypatch.setattr(module, "PAGE", 2)
    document = index(long_document(user, "walnut"))
    pending_replacement(document, "One almond is left.")
    entries = [cached(user, it) for it in ("Is WAL-0008 in stock?", "Who won the cup final?")]
    [claim] = revisions.take([document.revisions.get(state="waiting").pk])
    revisions.fail(claim, "It is damaged.")
    for entry in entries:
        entry.refresh_from_db()
    assert [entry.is_valid for entry in entries] == [False, True]


def test_a_program_that_runs_the_task_itself_gets_the_whole_text(user):
    document = long_document(user, "walnut")
    tasks.index_revision(str(document.revisions.get().pk))
    assert stored_texts() == all_of("walnut")
    document.refresh_from_db()
    assert document.status == "ready"


def fill_the_database(**_):
    sql.execute("DO $$ BEGIN RAISE disk_full; END $$")


def fill_the_folder(**_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("fill", [fill_the_database, fill_the_folder, None])
def test_a_full_disk_keeps_the_slices_and_is_waited_out(user, monkeypatch, fill):
    document = take_steps(long_document(user, "walnut"), 2)
    with monkeypatch.context() as patch:
        if fill:
            patch.setattr(signals.slice_indexed, "send", lambda *_, **named: fill(**named))
        else:
            patch.setattr(disk, "LOW_BYTES", 2**62)
        for _ in range(retries.QUICK_ATTEMPTS):
            index(document)
    assert "disk is full" in document.error
    assert Edition.objects.get(stage="building").slices_done == 1

    retries.find_stuck(now=timezone.now() + timedelta(hours=1))
    assert (index(document).status, stored_texts()) == ("ready", all_of("walnut"))


def test_it_starts_again_when_the_embedder_changes(user, worker, remote_embedder, settings):
    take_steps(long_document(user, "walnut"), 2)
    settings.EMBEDDER = "compatible:other"
    worker.drain()
    assert list(Chunk.stored.values_list("embedder", flat=True)) == ["compatible:other"] * PARTS


def test_reembedding_goes_page_by_page(user, model, settings, sent, monkeypatch):
    for module in (reembedding, stored_chunks):
        monkeypatch.setattr(module, "PAGE", 4)
    index(long_document(user, "walnut"))
    settings.EMBEDDER = "compatible:e"
    reembedding.reembed_all(progress=lambda *_: None)
    assert [len(asked.body["input"]) for asked in model.embedding_requests] == [4, 4, 1]
    assert (DocumentInventory.objects.get().embedder, sent[1:]) == (
        "compatible:e",
        ["document_reembedded"],
    )


def test_reindex_builds_beside_the_text_in_use(user, api):
    document, seen = index(long_document(user, "walnut")), []
    assert reindexing.reindex(document.pk).outcome == "unchanged"
    Chunk.objects.filter(position=PARTS - 1).update(text="Misread.")

    def search(**_):
        seen.append(sorted(found(api, "walnut")))

    signals.edition_completed.connect(search)
    try:
        assert reindexing.reindex(document.pk).outcome == "updated"
    finally:
        signals.edition_completed.disconnect(search)
    assert seen == [["Misread.", *all_of("walnut")[:-1]]]
    assert (stored_texts(), Edition.objects.count()) == (all_of("walnut"), 1)
    assert selectors.get_text(document) == long_text("walnut")


def test_ingest_tells_how_far_a_long_file_has_got(user, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("apps.vault.management.progress._SECONDS_BETWEEN_LINES", 0)
    (tmp_path / "stock.txt").write_text(long_text("walnut"))
    call_command("ingest", tmp_path / "stock.txt", user=user.username, stdout=io.StringIO())
    assert "stock.txt 66%" in capsys.readouterr().err
    assert stored_texts() == all_of("walnut")

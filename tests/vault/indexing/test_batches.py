import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.vault import revisions, services, tasks
from apps.vault.indexing import batches, job
from apps.vault.models import Document, Lane, Revision
from tests.vault.factories import indexed_document, pending_document, pending_replacement

FILES = st.tuples(st.sampled_from(["a.txt", "b.MD", "c.pdf", "d"]), st.integers(0, 70_000))


@pytest.fixture
def notes(user):
    return [pending_document(user, f"Note {n}", f"Text {n}.") for n in range(3)]


def waiting(document):
    return document.revisions.get(state="waiting").pk


def statuses(*documents):
    return [Document.objects.get(pk=document.pk).status for document in documents]


@given(st.lists(FILES, max_size=80))
def test_batches_keep_the_order_and_share_only_small_plain_files(files):
    made = list(batches.batched(files, lambda file: file))
    assert [file for batch in made for file in batch] == files
    for batch in (batch for batch in made if len(batch) > 1):
        assert len(batch) <= batches.MOST_FILES
        assert sum(size for _, size in batch) <= 64 * 1024
        assert {name for name, _ in batch} <= {"a.txt", "b.MD"}


def test_one_task_indexes_its_owners_queued_notes_and_nobody_elses(notes, user, other_user):
    foreign = pending_document(other_user, "Theirs", "Other text.")
    lease = pending_replacement(indexed_document(user, "Lease", "Rent is 800."), "Rent is 950.")
    tasks.index_revision(str(waiting(notes[0])))
    assert statuses(*notes, lease, foreign) == ["ready"] * 4 + ["pending"]
    texts = [document.chunks.get().text for document in (*notes, lease)]
    assert texts == ["Text 0.", "Text 1.", "Text 2.", "Rent is 950."]


def test_a_note_takes_longer_files_along_only_in_a_lane(user):
    texts = ["One line.", "Words. " * 1000]
    ids = [waiting(pending_document(user, text[:3], text)) for text in texts]
    assert batches.batch_of(ids[0]) == ids[:1]
    Revision.objects.update(lane=Lane.SHORT)
    assert batches.batch_of(ids[0]) == ids


def test_a_bad_file_fails_alone(notes, user):
    blank = services.add_document(user_id=user.pk, title="", file_name="blank.txt", content=b" ")
    tasks.index_revision(str(waiting(notes[0])))
    assert statuses(*notes, blank) == ["ready"] * 3 + ["failed"]


def test_a_file_that_was_tried_before_goes_alone(notes):
    ids = [waiting(note) for note in notes]
    revisions.release(*revisions.take([ids[1]]))
    assert batches.batch_of(ids[0]) == [ids[0], ids[2]]
    assert batches.batch_of(ids[1]) == [ids[1]]


def test_deleting_one_file_in_mid_batch_spares_the_rest(notes, user, monkeypatch):
    ids, extract = [waiting(note) for note in notes], job.extract_bounded

    def delete_and_extract(*arguments):
        monkeypatch.setattr(job, "extract_bounded", extract)
        services.delete_document(user_id=user.pk, document_id=notes[0].pk)
        return extract(*arguments)

    monkeypatch.setattr(job, "extract_bounded", delete_and_extract)
    assert job.index_revisions(ids) == []
    assert statuses(*notes[1:]) == ["ready", "ready"]

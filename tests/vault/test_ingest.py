import io

import pytest
from django.core.management import CommandError, call_command

from apps.vault import revisions, selectors
from apps.vault.models import Document
from tests.vault.factories import an_hour_passes, pending_replacement
from tests.vault.importing.folders import write


@pytest.fixture
def folder(tmp_path, other_user):
    contents = {"a/notes.txt": "One.", "b/notes.txt": "One.", "lease.md": "Rent is 800."}
    for name, text in {**contents, ".git/config": "x", "a/.env": "x", "~$a.docx": "x"}.items():
        path = tmp_path / "papers" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "papers"


def ingest(*paths, errors=None):
    output = io.StringIO()
    call_command("ingest", *paths, user="carol", stdout=output, stderr=errors or io.StringIO())
    return output.getvalue().strip()


def vault():
    documents = Document.objects.filter(user__username="carol", status="ready")
    return {document.pk: selectors.get_text(document) for document in documents}


def test_visible_files_are_ready_when_it_returns_with_no_worker(folder):
    assert ingest(folder, folder / "lease.md") == "3 added, 0 replaced, 0 unchanged, 0 failed."
    assert sorted(vault().values()) == ["One.", "One.", "Rent is 800."]


def test_twins_in_one_batch_are_both_kept_and_one_is_flagged(folder):
    errors = io.StringIO()
    ingest(folder, errors=errors)
    assert errors.getvalue().count("is a duplicate of") == 1


def test_many_notes_hold_the_vaults_lock_a_few_at_a_time(tmp_path, other_user, monkeypatch):
    sizes, make_current = [], revisions.make_current

    def counting(texts, chunks):
        sizes.append(len(texts))
        make_current(texts, chunks)

    monkeypatch.setattr(revisions, "make_current", counting)
    notes = write(tmp_path / "notes", {f"{number}.txt": f"Note {number}." for number in range(10)})
    assert ingest(notes) == "10 added, 0 replaced, 0 unchanged, 0 failed."
    assert sorted(sizes) == [2, 4, 4]


def test_a_second_run_touches_only_what_changed(folder, sent):
    ingest(folder)
    before, lease = vault(), Document.objects.get(title="lease")
    (folder / "lease.md").write_text("Rent is 950.")
    sent.clear()
    assert ingest(folder) == "0 added, 1 replaced, 2 unchanged, 0 failed."
    assert vault() == {**before, lease.pk: "Rent is 950."}
    assert sent == ["document_changed", "document_indexed"]


def test_a_folder_that_moved_is_not_imported_twice(folder):
    ingest(folder)
    moved = folder.rename(folder.with_name("moved"))
    assert ingest(moved) == "0 added, 0 replaced, 3 unchanged, 0 failed."
    (moved / "lease.md").write_text("Rent is 950.")
    assert ingest(moved) == "0 added, 1 replaced, 2 unchanged, 0 failed."


def test_failures_are_named_every_time_and_do_not_stop_the_rest(folder, settings):
    settings.MAX_FILE_MB = 1
    (folder / "blank.txt").touch()
    (folder / "huge.txt").write_bytes(b"x" * (2**20 + 1))
    for _ in range(2):
        errors = io.StringIO()
        with pytest.raises(CommandError, match="2 of 5 files failed"):
            ingest(folder, errors=errors)
        assert "blank.txt: The file is empty" in errors.getvalue()
        assert "huge.txt: The file is over the size limit of 1 MB" in errors.getvalue()
    assert (len(vault()), Document.objects.count()) == (3, 4)


def test_it_finishes_what_a_killed_run_left(folder):
    ingest(folder)
    (folder / "lease.md").write_text("Rent is 950.")
    lease = pending_replacement(Document.objects.get(title="lease"), "Rent is 950.")
    revisions.take([lease.revisions.get(state="waiting").pk])
    an_hour_passes()
    ingest(folder)
    assert vault()[lease.pk] == "Rent is 950."


def test_a_wrong_path_stops_it_before_anything_is_stored(folder):
    with pytest.raises(CommandError, match=r"no file or folder at .*missing"):
        ingest(folder, folder / "missing")
    assert not Document.objects.exists()

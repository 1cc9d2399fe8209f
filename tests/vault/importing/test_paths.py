import os
from pathlib import Path, PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.vault import selectors, services
from apps.vault.importing import Change, Importer, find_files, naming
from apps.vault.models import Document, Revision
from tests.vault.factories import index
from tests.vault.importing.folders import documents, ids, ingest, write

FILES = {"README.txt": "Welcome.", "Benefits/README.txt": "Dental care is covered."}
PATHS = {"handbook/README.txt", "handbook/Benefits/README.txt"}


@pytest.fixture
def folder(tmp_path, other_user):
    return write(tmp_path / "handbook", FILES)


def test_a_path_starts_at_the_imported_folder_in_the_api_and_the_export(folder, user, api):
    alone = write(folder.parent, {"alone.txt": "By itself."}) / "alone.txt"
    ingest(folder / "Benefits", folder, folder / "README.txt", alone, user=user.username)
    listed = api.get("/api/v1/documents").json()["results"]
    for rows in (listed, selectors.export(user.pk)["documents"]):
        assert {row["path"] for row in rows} == {*PATHS, "alone.txt"}
    assert Document.objects.get(file_name="alone.txt").path == ""


def test_the_working_folder_is_called_by_its_name(folder, monkeypatch):
    monkeypatch.chdir(folder)
    ingest(".")
    assert set(documents()) == PATHS


def test_namesakes_get_enough_parents_to_be_told_apart(folder):
    write(folder, {"a/docs/x.txt": "A.", "b/docs/x.txt": "B."})
    ingest(*(folder / name for name in [*FILES, "a/docs", "b/docs"]))
    wanted = {"handbook/README.txt", "Benefits/README.txt", "a/docs/x.txt", "b/docs/x.txt"}
    assert set(documents()) == wanted


def test_importing_a_part_again_keeps_the_paths(folder, sent):
    ingest(folder)
    sent.clear()
    ingest(folder / "Benefits", folder / "README.txt")
    assert (set(documents()), sent) == (PATHS, [])


def test_an_old_row_gets_its_path_and_counts_as_unchanged(folder, sent):
    ingest(folder)
    before = ids()
    for model in (Document, Revision):
        model.objects.update(path="")
    sent.clear()
    assert ingest(folder) == ["0 added, 0 replaced, 2 unchanged, 0 failed."]
    assert (ids(), sent.count("document_indexed")) == (before, 2)
    assert not Document.objects.exclude(content_changed_at=None).exists()


def test_an_upload_keeps_the_path_only_under_the_same_name(folder):
    ingest(folder)
    document = documents()["handbook/README.txt"]
    target = {"user_id": document.user_id, "document_id": document.pk, "title": ""}
    for name, path in [("README.txt", "handbook/README.txt"), ("other.txt", "other.txt")]:
        services.replace_document(**target, file_name=name, content=b"Hello.")
        assert index(document).path_or_name == path


def test_odd_names_are_made_safe(folder):
    write(folder, {os.fsdecode(b"caf\xe9\nmenu/a\tb.txt"): "Tea."})
    ingest(folder)
    assert set(documents()) == {*PATHS, "handbook/caf menu/a b.txt"}
    assert ingest(folder) == ["0 added, 0 replaced, 3 unchanged, 0 failed."]


def test_the_importer_takes_plain_lists_of_files(folder, user, monkeypatch):
    monkeypatch.chdir(folder)
    reports = Importer(user.pk).run([*find_files([folder / "Benefits"]), Path("README.txt")])
    assert [report.change for report in reports] == [Change.ADDED] * 2
    [report] = Importer(user.pk).run([folder / "missing.txt"])
    assert report.change == Change.FAILED


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sets(st.lists(st.sampled_from("ab"), max_size=4).map(lambda it: PurePath("/", *it))))
def test_ends_are_distinct_relative_and_true(paths):
    ends = naming.distinct_ends(paths)
    assert len(set(ends.values())) == len(paths)
    for path, end in ends.items():
        assert not end.is_absolute()
        assert path.parts[len(path.parts) - len(end.parts) :] == end.parts

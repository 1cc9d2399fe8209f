import os
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError

from apps.accounts.models import User
from apps.answercache.models import AnswerCache
from apps.core.versions import read_versions
from apps.inventory.models import DocumentInventory
from apps.vault import services
from apps.vault.importing import Importer
from apps.vault.importing.listing import list_paths
from apps.vault.importing.planning import make_plan
from apps.vault.models import Document
from tests.answercache.factories import cached
from tests.vault.factories import indexed_document
from tests.vault.importing.folders import documents, ids, ingest, texts, write

FILES = {"lease.txt": "Rent is 800.", "hr/leave.txt": "Leave is 25 days.", "hr/pay.txt": "Monthly."}
LEASE, LEAVE, PAY = (f"papers/{name}" for name in FILES)


@pytest.fixture
def folder(tmp_path, other_user):
    folder = write(tmp_path / "papers", FILES)
    ingest(folder)
    return folder


@pytest.fixture
def carol(folder):
    return User.objects.get(username="carol")


def summary(added=0, replaced=0, unchanged=0, renamed=0, deleted=0):
    start = f"{added} added, {replaced} replaced, {unchanged} unchanged, 0 failed"
    return f"{start}, {renamed} renamed, {deleted} deleted."


def deny(monkeypatch, owner, function, path):
    """Permissions do not stop root, so the refusal is simulated."""
    real = getattr(owner, function)

    def denying(target, *args, **kwargs):
        if str(target) == str(path):
            raise PermissionError(13, "Permission denied", str(path))
        return real(target, *args, **kwargs)

    monkeypatch.setattr(owner, function, denying)


def test_what_is_gone_is_named_and_only_a_sync_deletes_it(folder):
    (folder / "lease.txt").unlink()
    gone, last = ingest(folder)
    assert gone.startswith(f"Gone: {LEASE}")
    assert (last, len(ids())) == ("0 added, 0 replaced, 2 unchanged, 0 failed.", 3)
    assert ingest(folder, "--sync") == [f"Deleted: {LEASE}", summary(unchanged=2, deleted=1)]
    assert set(ids()) == {LEAVE, PAY}


def test_nothing_from_elsewhere_is_deleted(folder, carol):
    sibling = write(folder.with_name("papers-old"), {"old.txt": "Old."})
    ingest(sibling)
    ingest(folder, user="dave")
    indexed_document(carol, "Note", "Sent by hand.")
    shutil.rmtree(sibling)
    for name in ("lease.txt", "hr/pay.txt"):
        (folder / name).unlink()
    ingest(folder / "hr", "--sync")
    assert LEASE in ids()
    ingest(folder, "--sync")
    assert set(ids()) == {LEAVE, "papers-old/old.txt", "Note.txt"}
    assert len(documents("dave")) == 3


def test_an_upload_that_was_also_in_the_folder_is_not_deleted(folder, carol):
    upload = indexed_document(carol, "Note", "Sent by hand.")
    write(folder, {"Note.txt": "Sent by hand."})
    assert ingest(folder, "--sync") == [summary(unchanged=4)]
    (folder / "Note.txt").unlink()
    assert "it was uploaded" in ingest(folder, "--sync")[0]
    assert upload.pk in ids().values()


def test_an_upload_that_came_after_the_import_is_not_deleted_either(folder, carol):
    before = ids()
    for name in ("lease.txt", "hr/pay.txt"):
        (folder / name).unlink()
    plan = make_plan(carol.pk, list_paths([folder]))
    sent = {"user_id": carol.pk, "title": ""}
    services.add_document(**sent, file_name="lease.txt", content=b"Rent is 800.")
    services.replace_document(**sent, document_id=before[PAY], file_name="pay.txt", content=b"New.")
    assert list(Importer(carol.pk).delete_gone(plan)) == []
    assert ingest(folder, "--sync")[-1] == summary(unchanged=1)
    assert ids() == before


@pytest.mark.parametrize(
    ("parent", "more"), [("", {}), ("papers", {"plan.txt": "Build in May."})], ids=["far", "near"]
)
def test_one_shared_file_does_not_make_another_folder_the_missing_one(folder, parent, more):
    shared, top = {"LICENSE.txt": "Free to use."}, folder.parent / parent
    old = write(top / "apollo", {**shared, **more, "README.txt": "About Apollo."})
    ingest(folder, old)
    shutil.rmtree(old)
    ingest(folder, write(top / "gemini", {**shared, "README.txt": "About Gemini."}))
    assert {"About Apollo.", "About Gemini."} < set(texts().values())


def test_a_whole_folder_that_moved_takes_an_edited_file_along(folder):
    ingest(write(folder, {"hr/bikes.txt": "In the yard."}))
    before = ids()
    ingest(write(folder.rename(folder.with_name("files")), {"hr/pay.txt": "Weekly."}))
    assert ids() == {path.replace("papers/", "files/"): pk for path, pk in before.items()}


@pytest.mark.parametrize("flags", [["--sync"], []])
def test_a_renamed_file_stays_one_document_and_its_old_name_is_not_served(folder, flags):
    before = documents()[LEASE]
    entry = cached(before.user, "What is the rent?", sources=[before])
    (folder / "lease.txt").rename(folder / "hr/contract.txt")
    lines = ingest(folder, *flags)
    assert lines == [f"Renaming: {LEASE} -> papers/hr/contract.txt", summary(0, 0, 2, renamed=1)]
    after = documents()["papers/hr/contract.txt"]
    assert (after.pk, after.title, after.file_name) == (before.pk, "contract", "contract.txt")
    assert (after.content_changed_at, after.warnings, len(ids())) == (None, [], 3)
    assert DocumentInventory.objects.get(document=after).file_name == "contract.txt"
    assert not AnswerCache.objects.get(pk=entry.pk).is_valid
    assert ingest(folder, "--sync") == [summary(unchanged=3)]


def test_a_chosen_title_survives_a_rename(folder):
    lease = documents()[LEASE]
    target = {"user_id": lease.user_id, "document_id": lease.pk, "file_name": "lease.txt"}
    services.replace_document(**target, title="Mine", content=b"Rent is 800.")
    (folder / "lease.txt").rename(folder / "contract.txt")
    ingest(folder, "--sync")
    assert documents()["papers/contract.txt"].title == "Mine"


def test_a_moved_subfolder_takes_an_edited_file_along(folder):
    before = ids()
    write((folder / "hr").rename(folder / "people"), {"pay.txt": "Weekly."})
    assert ingest(folder, "--sync")[-1] == summary(replaced=1, unchanged=1, renamed=1)
    assert ids() == {path.replace("/hr/", "/people/"): pk for path, pk in before.items()}
    assert texts()["papers/people/pay.txt"] == "Weekly."


def test_the_whole_folder_can_move(folder):
    before = ids()
    assert ingest(folder.rename(folder.with_name("files")), "--sync") == [summary(unchanged=3)]
    assert ids() == {path.replace("papers/", "files/"): pk for path, pk in before.items()}


def test_a_file_can_be_followed_by_naming_its_old_and_new_paths(folder):
    before = ids()[LEASE]
    new = (folder / "lease.txt").rename(folder.parent / "contract.txt")
    assert ingest(folder / "lease.txt", new, "--sync")[-1] == summary(renamed=1)
    assert ids()["contract.txt"] == before


def test_swapped_names_swap_their_documents(folder):
    before, old = ids(), texts()
    write(folder, {"lease.txt": old[PAY], "hr/pay.txt": old[LEASE]})
    assert ingest(folder, "--sync")[-1] == summary(unchanged=1, renamed=2)
    assert ids() == before | {LEASE: before[PAY], PAY: before[LEASE]}
    assert texts() == old | {LEASE: old[PAY], PAY: old[LEASE]}


@pytest.mark.parametrize("original", ["Rent is 800.", "Rent is 950."])
def test_a_copy_is_new_while_the_original_stays(folder, original):
    before = ids()
    write(folder, {"copy.txt": "Rent is 800.", "lease.txt": original})
    ingest(folder, "--sync")
    assert before.items() < ids().items()
    assert (texts()[LEASE], texts()["papers/copy.txt"]) == (original, "Rent is 800.")


def test_a_file_moved_over_another_replaces_it(folder):
    (folder / "lease.txt").replace(folder / "hr/pay.txt")
    assert ingest(folder, "--sync")[-1] == summary(replaced=1, unchanged=1, deleted=1)
    assert (texts()[PAY], documents()[PAY].warnings) == ("Rent is 800.", [])


def test_a_rename_that_was_cut_short_is_finished_by_the_next_run(folder, carol):
    before = ids()[LEASE]
    (folder / "lease.txt").rename(folder / "contract.txt")
    next(Importer(carol.pk).apply(make_plan(carol.pk, list_paths([folder]))))
    ingest(folder, "--sync")
    assert (ids()["papers/contract.txt"], len(ids())) == (before, 3)


def test_a_document_that_another_run_found_elsewhere_is_not_deleted(folder, carol):
    elsewhere = (folder / "lease.txt").rename(folder.parent / "lease.txt")
    plan = make_plan(carol.pk, list_paths([folder]))
    ingest(elsewhere)
    assert (len(plan.gone), list(Importer(carol.pk).delete_gone(plan)), len(ids())) == (1, [], 3)


def test_a_dry_run_says_what_a_sync_then_does(folder, carol, sent):
    (folder / "lease.txt").rename(folder / "contract.txt")
    (folder / "hr/pay.txt").unlink()
    write(folder, {"hr/leave.txt": "Leave is 30 days.", "new.txt": "New."})
    before = (list(Document.objects.values()), read_versions(carol.pk))
    *lines, last = ingest(folder, "--sync", "--dry-run")
    assert lines == [
        f"Would delete: {PAY}",
        f"Would rename: {LEASE} -> papers/contract.txt",
        "Would add: papers/new.txt",
        f"Would replace: {LEAVE}",
    ]
    assert ((list(Document.objects.values()), read_versions(carol.pk)), sent) == (before, [])
    assert last.startswith(ingest(folder, "--sync")[-1])


def test_a_dry_run_creates_no_user(folder):
    assert ingest(folder, "--dry-run", user="erin")[-1].startswith("3 added")
    assert not User.objects.filter(username="erin").exists()


@pytest.mark.parametrize("left", [None, {}, {".DS_Store": "x"}])
def test_a_missing_or_empty_folder_is_refused_until_that_is_allowed(folder, left):
    other = write(folder.with_name("other"), {"new.txt": "New."})
    shutil.rmtree(folder)
    if left is not None:
        folder.mkdir()
        write(folder, left)
    with pytest.raises(CommandError, match=r"\(3\).*mounted.*--allow-empty"):
        ingest(other, folder, "--sync")
    assert set(ids()) == {LEASE, LEAVE, PAY}
    assert ingest(folder, "--sync", "--allow-empty")[-1] == summary(deleted=3)
    assert ids() == {}


def test_a_mistyped_path_is_refused_even_when_empty_ones_are_allowed(folder):
    with pytest.raises(CommandError, match="no file or folder"):
        ingest(folder.with_name("papres"), "--sync", "--allow-empty")


def test_a_folder_that_cannot_be_listed_stops_it_unless_excluded(folder, monkeypatch):
    deny(monkeypatch, os, "scandir", folder / "hr")
    with pytest.raises(CommandError, match=r"Cannot list .*hr.*--exclude"):
        ingest(folder, "--sync", "--allow-empty")
    assert ingest(folder, "--sync", "--exclude", "hr")[-1] == summary(unchanged=1)
    assert len(ids()) == 3


def test_a_file_that_is_there_but_cannot_be_read_is_not_deleted(folder, monkeypatch):
    before = texts()
    deny(monkeypatch, Path, "read_bytes", folder / "lease.txt")
    (folder / "hr/leave.txt").write_bytes(b"")
    (folder / "hr/pay.txt").unlink()
    (folder / "hr/pay.txt").symlink_to(folder.parent / "unmounted/pay.txt")
    with pytest.raises(CommandError, match="2 of 2 files failed"):
        ingest(folder, "--sync")
    assert texts() == before


def test_an_excluded_or_hidden_file_is_kept_while_it_exists(folder):
    odd = os.fsdecode(b"hr/caf\xe9.txt")
    write(folder, {".plan.txt": "Secret.", odd: "Tea."})
    ingest(folder, folder / ".plan.txt")
    (folder / "hr/pay.txt").unlink()
    lines = ingest(folder, "--sync", "--exclude", "hr/", "--exclude", "lease.*")
    assert {f"Kept: {LEAVE} (excluded)", f"Deleted: {PAY}", summary(deleted=1)} < set(lines)
    assert set(ids()) == {LEASE, LEAVE, "papers/.plan.txt", "papers/hr/caf.txt"}

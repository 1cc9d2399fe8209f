import io
import struct
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from apps.core.versions import read_versions
from apps.formats.documents.types import Block, Extracted, Kind, Unreadable
from apps.inventory.models import DocumentInventory
from apps.vault import selectors, services, signals
from apps.vault.indexing import job
from apps.vault.models import Chunk, Document
from tests.answercache.factories import cached
from tests.support.model_server import Say
from tests.vault.factories import index, indexed_document, pending_replacement, replace_text

LEASE = b"# Flat lease\n\nPets are ~~not~~ allowed.\n"
MISREAD = Extracted([Block("Pets are not allowed.")], ["An old doubt."], "md")
DAMAGED = Unreadable("The file is damaged.")
UPDATED = "1 updated, 0 unchanged, 0 skipped, 0 failed."
UNCHANGED = "0 updated, 1 unchanged, 0 skipped, 0 failed."


@contextmanager
def readers_giving(result):
    with patch.object(job, "extract_bounded", side_effect=[result] * 9):
        yield


def stored_long_ago(user, result=MISREAD, content=LEASE, name="scan.md", title=""):
    with readers_giving(result):
        return index(
            services.add_document(user_id=user.pk, title=title, file_name=name, content=content)
        )


def reindex(*arguments, errors=None):
    output = io.StringIO()
    call_command("reindex", *arguments, stdout=output, stderr=errors or io.StringIO())
    return output.getvalue().strip()


def failures():
    errors = io.StringIO()
    with pytest.raises(CommandError, match=r"1 of \d documents failed"):
        reindex(errors=errors)
    return errors.getvalue()


def found(api, query="pets"):
    results = api.post("/api/v1/search", {"query": query, "limit": 5}).json()["results"]
    return [result["excerpt"] for result in results]


def is_valid(entry):
    entry.refresh_from_db()
    return entry.is_valid


def while_reading(action):
    real = job.extract_bounded

    def reading(*arguments):
        assert connection.connection is None
        with patch.object(job, "extract_bounded", real):
            action()
        return real(*arguments)

    return patch.object(job, "extract_bounded", reading)


def test_a_better_reading_replaces_the_text_title_warnings_and_answers(user, api, sent):
    document = stored_long_ago(user)
    entry, seen = cached(user, "Are pets allowed?", sources=[document]), []
    with while_reading(lambda: seen.append((Document.objects.get().status, found(api)))):
        assert reindex() == UPDATED
    assert seen == [("ready", ["Pets are not allowed."])]
    document.refresh_from_db()
    assert (document.status, document.content_changed_at) == ("ready", None)
    assert document.title == DocumentInventory.objects.get().title == "Flat lease"
    assert document.warnings == ["Struck-out text was left out."]
    assert found(api) == ["Pets are allowed."]
    assert selectors.get_text(document).endswith("Pets are allowed.")
    assert (sent[1:], is_valid(entry)) == (["document_changed", "document_indexed"], False)
    assert reindex() == UNCHANGED


def test_a_chosen_title_stays(user):
    stored_long_ago(user, title="Mine")
    reindex()
    assert Document.objects.get().title == "Mine"


def test_the_same_result_changes_nothing_and_embeds_nothing(user, remote_embedder):
    def everything():
        rows = [
            list(Document.objects.order_by("pk").values()),
            set(Chunk.objects.values_list("pk")),
        ]
        return rows, read_versions(user.pk), len(remote_embedder.embedding_requests)

    first, copy = (indexed_document(user, title, "Rent is 800.") for title in ("Lease", "Copy"))
    entry = cached(user, "What is the rent?", sources=[first])
    before = everything()
    assert reindex() == "0 updated, 2 unchanged, 0 skipped, 0 failed."
    assert (everything(), is_valid(entry), len(copy.warnings)) == (before, True, 1)


def test_new_warnings_alone_drop_no_answer(user, sent):
    document = stored_long_ago(user)
    with readers_giving(Extracted(MISREAD.blocks, ["A new doubt."], "md")):
        assert reindex() == UNCHANGED
    after = Document.objects.get()
    assert (after.warnings, after.updated_at) == (["A new doubt."], document.updated_at)
    assert sent == ["document_indexed"]


def test_other_passages_of_the_same_text_are_an_update(user):
    body = Block("Pets are allowed.")
    stored_long_ago(user, Extracted([Block("# Rules"), body], file_type="md"))
    with readers_giving(Extracted([Block("Rules", Kind.HEADING), body], file_type="md")):
        assert reindex() == UPDATED
    assert Chunk.objects.get().heading == "Rules"


def test_one_user_can_be_named(user, other_user):
    stored_long_ago(user)
    theirs = stored_long_ago(other_user)
    assert reindex("--user", user.username) == UPDATED
    assert selectors.get_text(theirs) == MISREAD.text
    with pytest.raises(CommandError, match="no active user"):
        reindex("--user", "nobody")


@pytest.mark.parametrize(
    ("overtake", "left"),
    [
        (lambda it: replace_text(it, "Pets are welcome."), ["Pets are welcome."]),
        (lambda it: pending_replacement(it, "Pets are welcome."), []),
        (lambda it: services.delete_document(user_id=it.user_id, document_id=it.pk), []),
    ],
)
def test_a_replacement_or_deletion_meanwhile_wins(user, api, overtake, left):
    document = stored_long_ago(user)
    with while_reading(lambda: overtake(document)):
        assert reindex() == "0 updated, 0 unchanged, 1 skipped, 0 failed."
    assert found(api) == left


def test_an_unreadable_file_keeps_its_text_and_is_flagged_until_it_can_be_read(user, api):
    document = stored_long_ago(user)
    entry = cached(user, "Are pets allowed?", sources=[document])
    with readers_giving(DAMAGED):
        assert "scan.md" in failures() == failures()
    document.refresh_from_db()
    assert (document.status, found(api), is_valid(entry)) == ("ready", [MISREAD.text], True)
    assert [DAMAGED.message in warning for warning in document.warnings] == [False, True]
    with readers_giving(MISREAD):
        reindex()
    assert Document.objects.get().warnings == MISREAD.warnings


def test_a_lost_file_does_not_stop_the_rest(user, api):
    lost = stored_long_ago(user, content=b"Other.", name="lost.md")
    default_storage.delete(str(lost.revisions.get().file))
    stored_long_ago(user)
    assert "stored file is missing" in failures()
    assert sorted(found(api)) == ["Pets are allowed.", MISREAD.text]


@pytest.mark.parametrize("has_failed_replacement", [False, True])
def test_a_binary_file_does_not_stay_indexed(user, api, has_failed_replacement):
    catalogue = struct.pack("<7I", 0x950412DE, 0, 1, 28, 36, 0, 44) + b"pets\0Haustiere\0"
    document = stored_long_ago(user, content=catalogue, name="de.mo")
    if has_failed_replacement:
        replace_text(document, "")
    entry = cached(user, "Are pets allowed?", sources=[document])
    assert ("is empty" if has_failed_replacement else "binary data") in failures()
    document.refresh_from_db()
    assert (document.status, found(api), is_valid(entry)) == ("failed", [], False)
    assert "still in use" not in document.error
    assert not any(model.objects.exists() for model in (Chunk, DocumentInventory))
    assert api.get(f"/api/v1/documents/{document.pk}/text").status_code == 409
    assert replace_text(document, "Pets are welcome.").status == "ready"
    assert found(api) == ["Pets are welcome."]


def test_a_document_that_failed_is_tried_again(user, api):
    assert stored_long_ago(user, DAMAGED).status == "failed"
    assert reindex() == UPDATED
    document = Document.objects.get()
    assert (document.status, document.error, found(api)) == ("ready", "", ["Pets are allowed."])


def test_a_replacement_that_fails_again_leaves_the_previous_version_alone(user, api, sent):
    document = replace_text(indexed_document(user, "Lease", "Pets are welcome."), "")
    sent.clear()
    assert "is empty" in failures()
    assert (Document.objects.get().error, sent) == (document.error, [])
    assert found(api) == ["Pets are welcome."]


def test_an_embedder_that_is_down_changes_nothing(user, remote_embedder):
    document = stored_long_ago(user)
    remote_embedder.embedding_handler = lambda asked: Say(status=400)
    assert "scan.md" in failures()
    assert Document.objects.get().warnings == MISREAD.warnings
    assert selectors.get_text(document) == MISREAD.text


def test_an_interruption_in_mid_swap_leaves_the_old_text_whole(user, api):
    def interrupt(**_):
        raise KeyboardInterrupt

    entry = cached(user, "Are pets allowed?", sources=[stored_long_ago(user)])
    signals.document_indexed.connect(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            reindex()
    finally:
        signals.document_indexed.disconnect(interrupt)
    assert (found(api), is_valid(entry)) == ([MISREAD.text], True)
    assert reindex() == UPDATED

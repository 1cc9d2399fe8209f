from importlib import import_module

import numpy as np
import pytest
from django.db import connection

from apps.providers import registry
from apps.vault import selectors, services
from apps.vault.models import LONGEST_NAME, Document, Revision
from tests.vault.factories import index

LEASE = b"# Flat lease\n\nRent is 800.\n"
DEED = b"# House deed\n\nThe plot is ours.\n"


def add(user, content=LEASE, title="", name="scan.md"):
    return services.add_document(user_id=user.pk, title=title, file_name=name, content=content)


def put(document, content, title="", name="scan.md"):
    ids = {"user_id": document.user_id, "document_id": document.pk}
    return services.replace_document(**ids, title=title, file_name=name, content=content)


def test_a_document_takes_its_own_title_and_is_embedded_with_it(user):
    document = add(user)
    assert document.title == "scan"
    assert index(document).title == "Flat lease"
    [wanted] = registry.embedder().embed(["Flat lease\nRent is 800."])
    assert np.allclose(document.chunks.get().embedding, wanted, atol=1e-3)


def test_its_own_title_is_made_safe_and_bounded(user):
    content = f'---\ntitle: "A\u202eB {"long " * 100}"\n---\n\nRent is 800.\n'.encode()
    title = index(add(user, content)).title
    assert title.startswith("A B long")
    assert len(title) <= LONGEST_NAME


def test_an_automatic_title_follows_each_replacement(user):
    document = index(add(user))
    assert index(put(document, DEED)).title == "House deed"
    assert index(put(document, b"No heading.", name="note.txt")).title == "note"


@pytest.mark.parametrize("title", ["Mine", "scan"])
def test_a_chosen_title_wins_and_survives(user, title):
    document = index(add(user, title=title))
    assert document.title == title
    assert index(put(document, DEED, name="deed.md")).title == title


def test_a_title_that_is_still_waiting_survives_the_next_replacement(user):
    document = index(add(user))
    put(document, LEASE, title="Mine")
    assert index(put(document, DEED)).title == "Mine"


def test_a_text_sent_with_no_title_chooses_none(user, api):
    document = index(add(user))
    api.put(f"/api/v1/documents/{document.pk}", {"text": "Rent is 950."})
    assert index(document).title == "Flat lease"
    assert index(put(document, DEED)).title == "House deed"


def test_the_same_file_again_is_no_change_under_an_automatic_title(user, sent):
    document = index(add(user))
    assert add(user).pk == document.pk
    assert put(document, LEASE).status == "ready"
    assert sent == ["document_indexed"]


def test_choosing_the_title_that_it_has_changes_nothing_but_keeps_it(user):
    document = index(add(user))
    assert put(document, LEASE, title="Flat lease").status == "ready"
    assert index(put(document, DEED)).title == "Flat lease"


def test_only_other_bytes_that_come_into_use_are_a_change_of_content(user):
    document = index(add(user))
    for content, name in [(LEASE, "renamed.md"), (b"", "empty.md")]:
        assert index(put(document, content, name=name)).content_changed_at is None
    changed_at = index(put(document, DEED)).content_changed_at
    assert changed_at > document.created_at
    assert index(put(document, DEED, title="Mine")).content_changed_at == changed_at


def test_old_titles_count_as_chosen_unless_they_are_the_files_name(user):
    rows = [("a.txt", "a"), ("a .txt", "a"), (".env", ".env"), ("v1.2", "v1.2"), ("b.txt", "Mine")]
    for number, (name, title) in enumerate(rows):
        add(user, b"Text %d." % number, title=title, name=name)
    Revision.objects.update(is_title_chosen=False)
    migration = import_module("apps.vault.migrations.0003_titles_and_paths").Migration
    connection.cursor().execute(migration.operations[-1].sql)
    chosen = map(selectors.chosen_title, Document.objects.order_by("created_at"))
    assert list(chosen) == ["", "", "", "", "Mine"]

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.core.versions import read_versions
from apps.inventory.awareness import segments
from apps.inventory.awareness.catalogue import catalogue_of
from apps.inventory.awareness.scan import survey
from apps.inventory.models import DocumentInventory, TopicCluster
from apps.providers import registry
from apps.providers.query import Query
from apps.vault.reembedding import reembed_all
from apps.vault.services import delete_document
from tests.inventory.factories import BREAD, LEASE, TELESCOPE, lease_of, small_vault, titles_found
from tests.support.model_server import Say
from tests.vault.factories import indexed_document, pending_replacement, replace_text


def test_one_short_note_is_found_by_what_it_answers_and_by_nothing_else(user, other_user):
    lease_of(user)
    small_vault(other_user)

    for question in ["How much is the deposit?", "What do I pay my landlord each month?"]:
        assert titles_found(user, question) == ["Lease"]
    for question in ["How much is a litre in pints?", "How long should dough rise?", "Hi", "???"]:
        assert titles_found(user, question) == []


def test_an_empty_vault_costs_no_query_and_no_embedding(user, django_assert_num_queries):
    query, versions = Query("How much is the deposit?"), read_versions(user.pk)

    with django_assert_num_queries(0):
        assert survey(user_id=user.pk, query=query, versions=versions).relevant == []
    assert "vector" not in vars(query)


def test_the_scan_never_reads_chunks_and_a_repeat_reads_nothing(user, django_assert_num_queries):
    lease = lease_of(user)
    asked = {"user_id": user.pk, "query": Query("What is the rent?")}
    versions = read_versions(user.pk)

    with CaptureQueriesContext(connection) as first:
        survey(**asked, versions=versions)
    with django_assert_num_queries(0):
        [found] = survey(**asked, versions=versions).relevant

    assert first.captured_queries
    assert not any("vault_" in query["sql"] for query in first.captured_queries)
    assert (found.id, found.uploaded_at) == (lease.id, lease.created_at)


def test_the_end_of_a_long_document_is_found(user):
    filler = "\n\n".join(f"Lesson {n}. {BREAD} {BREAD}" for n in range(50))
    indexed_document(user, "Almanac", f"{filler}\n\n{TELESCOPE}")

    assert titles_found(user, "When should a telescope mirror be collimated?") == ["Almanac"]
    assert len(DocumentInventory.objects.get().facet_sizes) < 51


def test_an_identifier_finds_its_table(user):
    rows = (f"Invoice: INV-2024-{n:04} | Client: Firm {n} | Total: {n * 7}" for n in range(150))
    indexed_document(user, "Ledger", "\n".join(rows))
    small_vault(user)

    assert titles_found(user, "Was INV-2024-0042 settled?") == ["Ledger"]
    assert titles_found(user, "Who won the 2024 election?") == []


@pytest.mark.parametrize(
    ("text", "related", "unrelated"),
    [
        ("房屋租赁合同。每月租金三千元。押金为六千元。", "押金是多少？", "法国的首都是哪里？"),
        (
            "賃貸契約です。家賃は八万円、敷金は十万円です。",
            "敷金はいくらですか？",
            "富士山の高さは？",
        ),
        (
            "Die Miete ist am Ersten fällig. Die Kaution ist 800 Euro hoch.",
            "Wie hoch ist die Kaution?",
            "Wie hoch ist die Zugspitze?",
        ),
        ("Договор аренды. Залог составляет 800 евро.", "Какой залог?", "Где находится Париж?"),
    ],
)
def test_other_languages_are_matched_by_their_terms(user, text, related, unrelated):
    indexed_document(user, "2024", text)

    assert titles_found(user, related) == ["2024"]
    assert titles_found(user, unrelated) == []


def test_the_question_at_the_end_of_a_long_message_counts(user):
    small_vault(user)
    preamble = "I have been meaning to ask you about this for a while now. " * 80

    assert titles_found(user, f"{preamble}What is the deposit at Quince Lane?") == ["Lease"]


def test_the_scan_follows_replacement_and_deletion(user):
    note = indexed_document(user, "Note", LEASE)
    assert titles_found(user, "How much is the deposit?") == ["Note"]

    pending_replacement(note, TELESCOPE)
    assert titles_found(user, "How much is the deposit?") == ["Note"]

    replace_text(note, BREAD)
    assert titles_found(user, "How much is the deposit?") == []
    assert titles_found(user, "How long should dough rise?") == ["Note"]

    delete_document(user_id=user.pk, document_id=note.id)
    assert titles_found(user, "How long should dough rise?") == []


def test_a_new_document_reloads_only_the_last_segment(user, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 2)
    small_vault(user)
    before = list(_catalogue(user).segments.values())

    indexed_document(user, "Bicycle service", "The chain was replaced and the brakes were bled.")
    after = list(_catalogue(user).segments.values())

    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False]
    assert titles_found(user, "Were the brakes bled?") == ["Bicycle service"]
    assert titles_found(user, "How much is the deposit?") == ["Lease"]


def test_memory_is_bounded(user, other_user, settings):
    settings.AWARENESS_MEMORY_MB = 0
    lease_of(user), lease_of(other_user)
    first = _catalogue(user)

    assert _catalogue(user) is first
    _catalogue(other_user)
    assert _catalogue(user) is not first


def test_the_margin_raises_the_bar(user, settings):
    lease_of(user)
    settings.AWARENESS_MARGIN = 10

    assert titles_found(user, "What do I pay my landlord each month?") == []


def test_an_embedder_with_crowded_cosines_is_calibrated(user, model, settings):
    local = registry.embedder()
    model.embed = lambda text: [*local.embed([text])[0].tolist(), 2.0]
    settings.EMBEDDER = "compatible:crowded"
    small_vault(user)

    assert titles_found(user, "What do I pay my landlord each month?") == ["Lease"]
    assert titles_found(user, "Who painted the Sistine Chapel?") == []


@pytest.mark.parametrize("fault", ["constant", "down"])
def test_terms_stand_in_for_a_broken_embedder(user, model, settings, fault):
    model.embed = lambda text: [1.0, 0.0, 0.0]
    settings.EMBEDDER = f"compatible:{fault}"
    small_vault(user)
    if fault == "down":
        model.embedding_handler = lambda asked: Say(status=500)

    assert titles_found(user, "How much is the deposit?") == ["Lease"]
    assert titles_found(user, "Who painted the Sistine Chapel?") == []


def test_vectors_of_two_embedders_are_never_compared(user, model, settings):
    lease_of(user)
    summary = DocumentInventory.objects.get().auto_summary
    local = registry.embedder()
    model.embed = lambda text: local.embed([text])[0].tolist()
    settings.EMBEDDER = "compatible:same-width"
    indexed_document(user, "Baking", BREAD)
    paraphrase = "How expensive is the apartment rental?"

    assert titles_found(user, paraphrase) == []
    assert titles_found(user, "How much is the deposit?") == ["Lease"]

    reembed_all(progress=lambda *_: None)

    assert titles_found(user, paraphrase) == ["Lease"]
    assert set(TopicCluster.objects.values_list("embedder", flat=True)) == {settings.EMBEDDER}
    assert DocumentInventory.objects.get(title="Lease").auto_summary == summary


def _catalogue(user):
    return catalogue_of(user.pk, read_versions(user.pk), registry.embedder().id)

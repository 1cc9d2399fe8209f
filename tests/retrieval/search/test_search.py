import numpy as np
import pytest

from apps.retrieval.models import IndexedDocument, PostingList, TermIndex
from apps.retrieval.search import indexing
from apps.vault.models import Chunk
from apps.vault.services import delete_document
from tests.retrieval.factories import LEASE, RECIPE, searched, titles_of
from tests.support.model_server import Say
from tests.vault.factories import index, indexed_document, pending_replacement, replace_text

METHODS = ["hybrid", "vector", "text"]


def test_each_method_finds_only_the_owners_passage(user, lease):
    for method in METHODS:
        found = searched(user, "How large is the deposit?", method=method)
        assert "800 euros" in found[0].text
        assert not any("secret" in passage.text for passage in found)
        assert [p.score for p in found] == sorted((p.score for p in found), reverse=True)


def test_vectors_find_what_shares_no_word(user, lease):
    assert searched(user, "keeping a pet", method="text") == []
    assert "Cats" in searched(user, "keeping a pet")[0].text


def test_an_identifier_ranks_first(user):
    indexed_document(user, "Archive", "Shelf four holds scans/INV-2024-0042.pdf and a stapler.")
    for number in ("2024-0041", "2024-0043", "2023-0042"):
        indexed_document(user, "Invoice", f"Invoice INV-{number} is overdue and must be paid.")
    for text in ("INV-2024-0042", "is invoice inv-2024-0042 overdue?"):
        assert searched(user, text)[0].title == "Archive"


def test_other_languages_are_findable(user):
    texts = {
        "押金": "租房合同规定押金为八百元。",
        "猫": "家里的猫喜欢睡觉。",
        "договоры": "Срок договора истекает в мае.",
        "creme brulee": "La crème brûlée coûte sept euros.",
        "보증금": "보증금은 팔백 유로입니다.",
    }
    for text in texts.values():
        indexed_document(user, "Note", text)
    assert {query: searched(user, query)[0].text for query in texts} == texts


def test_rare_words_and_phrases_count_for_more(user):
    indexed_document(user, "A", "The meeting moved to the green room past the station hall.")
    indexed_document(user, "B", "The meeting moved to the green hall past the station room.")
    indexed_document(user, "C", "A heron stood there.")
    assert searched(user, "meeting heron", method="text")[0].title == "C"
    assert titles_of(searched(user, "green hall", method="text")) == ["B", "A"]


def test_a_long_document_does_not_crowd_out_the_rest(user, remote_embedder):
    clause = "Boiler service is due. " * 8
    indexed_document(user, "Manual", "\n\n".join(f"{clause} Part {n}." for n in range(60)))
    indexed_document(user, "Memo", "Ask the plumber whether the boiler service can wait a month.")
    for method in METHODS:
        assert "Memo" in titles_of(searched(user, "Boiler service is due.", 10, method=method))


def test_nearer_vectors_of_other_users_do_not_hide_the_owners(user, other_user, lease, foreign):
    near = Chunk.objects.get(document=foreign)
    fields = {"embedding": near.embedding, "embedder": near.embedder, "text": near.text}
    Chunk.objects.bulk_create(
        Chunk(document=foreign, user=other_user, position=n, **fields) for n in range(1, 300)
    )
    assert len(searched(user, near.text, method="vector")) == 4


def test_search_can_be_limited_to_documents(user, lease, foreign):
    for method in METHODS:
        found = searched(user, "bake the deposit", method=method, document_ids=[lease.pk])
        assert set(titles_of(found)) == {"Lease"}
        assert searched(user, "deposit", method=method, document_ids=[foreign.pk]) == []


def test_old_text_is_not_found_once_a_replacement_is_accepted(user, lease):
    pending_replacement(lease, LEASE.replace("800", "950"))
    for method in METHODS:
        assert "Lease" not in titles_of(searched(user, "deposit 800", method=method))
    index(lease)
    assert searched(user, "800", method="text") == []
    assert "950" in searched(user, "deposit")[0].text


def test_removal_leaves_the_index_as_if_the_document_had_never_been(user, monkeypatch):
    monkeypatch.setattr(indexing, "_SEGMENT_CHUNKS", 3)
    indexed_document(user, "Bread", RECIPE)
    before = list(PostingList.objects.order_by("term").values_list("term", "postings"))
    totals = TermIndex.objects.values_list("chunk_count", "term_count")
    totals_before = totals.get()
    document = indexed_document(user, "Copy", RECIPE)
    replace_text(document, f"{LEASE}\n\n{RECIPE}")
    assert set(titles_of(searched(user, "sourdough", method="text"))) == {"Bread", "Copy"}
    delete_document(user_id=user.pk, document_id=document.pk)
    assert list(PostingList.objects.order_by("term").values_list("term", "postings")) == before
    assert totals.get() == totals_before


def test_deleting_a_user_deletes_their_index(user, lease):
    user_id = user.pk
    user.delete()
    for table in (PostingList, IndexedDocument, TermIndex):
        assert table.objects.exists()
        assert not table.objects.filter(user_id=user_id).exists()


def test_text_search_goes_on_when_the_embedder_changes(user, lease, remote_embedder):
    assert searched(user, "deposit", method="vector") == []
    assert "800" in searched(user, "deposit")[0].text


@pytest.mark.parametrize("fault", ["fails", "hangs", "constant", "narrower"])
def test_text_search_goes_on_when_the_embedder_misbehaves(user, remote_embedder, settings, fault):
    indexed_document(user, "Lease", LEASE)
    settings.QUERY_EMBEDDING_SECONDS = 0.2
    embed = remote_embedder.embed
    if fault in {"fails", "hangs"}:
        remote_embedder.embedding_handler = lambda _: Say(status=500, hang=fault == "hangs")
    else:
        remote_embedder.embed = lambda text: (
            np.ones(384) if fault == "constant" else embed(text, 64)
        )
    assert "Cats" in searched(user, "are dogs allowed")[0].text


def test_a_search_takes_four_queries(user, lease, django_assert_num_queries):
    with django_assert_num_queries(4):
        searched(user, "deposit")

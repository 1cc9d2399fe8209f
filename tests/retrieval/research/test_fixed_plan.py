import re
import uuid

import numpy as np
import pytest

from apps.core.text import estimate_tokens
from apps.retrieval.models import ResearchTurn
from apps.retrieval.research import memory
from apps.vault.services import delete_document
from tests.retrieval.factories import LEASE, researched, titles_of
from tests.support.model_server import Say, hashed_vector
from tests.vault.factories import indexed_document, pending_replacement

NOTE = "Wifi password: heron-river\nThe bins go out on Tuesday.\nThe spare key is with Mrs Okafor."
GENERAL = ["Who won the 1998 World Cup?", "What is the capital of Peru?", "How do vaccines work?"]


def test_the_answer_is_quoted_from_its_numbered_sources(user, lease):
    result = researched(user, "How much is the deposit?")
    assert result.found
    assert result.is_quoted
    assert result.summary.startswith("The tenant pays a deposit of 800 euros")
    assert len(result.summary) <= 560
    assert result.document_ids == [lease.pk]
    assert [source.number for source in result.sources] == list(range(1, len(result.sources) + 1))
    for quote, number in re.findall(r"(.+) \[(\d+)\]", result.summary):
        assert quote in result.cited[int(number) - 1].excerpt


def test_a_vault_of_one_short_note_tells_found_from_not_found(user):
    indexed_document(user, "House", NOTE)
    asked = {
        "What is the wifi password?": "heron-river",
        "Check my notes on when the bins are collected": "Tuesday",
        "According to my documents, who has the spare key?": "Okafor",
        "When do I put the rubbish out?": "Tuesday",
    }
    for question, fact in asked.items():
        assert fact in researched(user, question).summary
    for question in [*GENERAL, "Check my notes on my blood type"]:
        result = researched(user, question)
        assert (result.found, result.sources, result.confidence) == (False, [], 0)
        assert "could not find" in result.summary


def test_an_empty_vault_has_nothing(user, foreign):
    for question in ("What is the deposit?", "Summarise my documents", "?", "the"):
        assert not researched(user, question).found


def test_an_embedder_whose_cosines_are_all_high_needs_no_thresholds(user, remote_embedder):
    remote_embedder.embed = lambda text: np.append(_unit(hashed_vector(text)), 2.0)
    indexed_document(user, "House", NOTE)
    assert "heron-river" in researched(user, "What is the wifi password?").summary
    assert not any(researched(user, question).found for question in GENERAL)


def test_with_the_embedder_down_words_decide_and_the_run_is_not_complete(user, remote_embedder):
    indexed_document(user, "House", NOTE)
    remote_embedder.embedding_handler = lambda _: Say(status=500)
    result = researched(user, "What is the wifi password?")
    assert "heron-river" in result.summary
    assert not result.is_complete
    assert not researched(user, GENERAL[0]).found


def test_a_script_that_the_embedder_lacks_is_judged_by_its_words(user):
    indexed_document(user, "合同", "押金为八百元。租金每月一日支付。")
    assert "八百元" in researched(user, "押金是多少？").summary
    assert not researched(user, "护照怎么申请？").found


def test_a_table_gives_the_row_asked_for_and_no_other(user):
    clients = ["Arden", "Brook", "Calder", "Dunmore", "Elgin", "Forth"]
    rows = [
        f"Invoice: INV-2024-004{n} | Client: {client} | Amount: {n + 1}75"
        for n, client in enumerate(clients)
    ]
    indexed_document(user, "Invoices", "\n".join(rows))
    assert researched(user, "How much is INV-2024-0042?").summary == f"{rows[2]} [1]"
    assert researched(user, "What amount does Elgin owe?").summary == f"{rows[4]} [1]"
    assert not researched(user, "What is the amount of invoice INV-2024-0099?").found


def test_both_sides_of_a_conflict_are_shown_and_namesakes_are_told_apart(user):
    first = indexed_document(user, "Lease", "The deposit is 800 euros.")
    second = indexed_document(user, "Lease", "From March the deposit for the flat is 950 euros.")
    result = researched(user, "How much is the deposit?")
    cited = {source.document_id: source.number for source in result.cited}
    assert f"800 euros. [{cited[first.pk]}]" in result.summary
    assert f"950 euros. [{cited[second.pk]}]" in result.summary


@pytest.mark.parametrize("title", ["Dana Whitfield", "scan-0007"])
def test_the_second_hop_reaches_what_the_first_passage_names(user, title):
    indexed_document(user, "Atlas", "Project Atlas is led by Dana Whitfield.")
    indexed_document(user, title, "Dana Whitfield grew up in Tromsø, above a bakery.")
    for name in ("Borealis", "Cirrus", "Delta"):
        indexed_document(user, name, f"Project {name} has a leader and a budget.")
    result = researched(user, "In which town did the leader of Project Atlas grow up?")
    assert {"Atlas", title} <= set(titles_of(result.cited))
    assert "Tromsø" in result.summary


def test_a_whole_document_can_be_asked_for(user, lease):
    requests = [
        ("Summarise my lease", None),
        ("What does Lease say?", None),
        ("What is this document about?", [lease.pk]),
        ("Give me the key points", [lease.pk]),
    ]
    for question, chosen in requests:
        result = researched(user, question, document_ids=chosen)
        assert re.search("deposit.*Rent.*Cats", result.summary, re.S), question
        assert result.document_ids == [lease.pk]
    assert not researched(user, "Summarise my tax return").found


def test_a_document_can_be_asked_for_by_what_it_is(user):
    indexed_document(user, "House", NOTE)
    indexed_document(user, "Rental agreement", LEASE)
    assert set(titles_of(researched(user, "Summarise my lease").cited)) == {"Rental agreement"}


def test_chosen_documents_are_all_that_is_read(user, lease):
    other = indexed_document(user, "Garage", "The deposit for the garage is 120 euros.")
    result = researched(user, "How much is the deposit?", document_ids=[other.pk])
    assert titles_of(result.sources) == ["Garage"]


def test_a_model_may_judge_chosen_documents_that_share_nothing_with_the_question(user, lease):
    options = {"document_ids": [lease.pk]}
    assert not researched(user, "Any red flags?", **options).found
    assert "800 euros" in researched(user, "Any red flags?", for_model=True, **options).summary


def test_a_documents_own_brackets_are_not_markers(user):
    indexed_document(user, "Paper [2]", "The comet returns every 76 years [3], as shown in [1, 2].")
    result = researched(user, "How often does the comet return?")
    assert result.summary == "The comet returns every 76 years [3], as shown in [1, 2]. [1]"
    assert [source.number for source in result.cited] == [1]


def test_limits_are_kept_and_what_they_drop_is_counted(user, lease):
    for tokens in (10, 25, 60):
        result = researched(user, "deposit and rent in euros", max_response_tokens=tokens)
        assert estimate_tokens(result.summary) <= tokens
        assert result.summary.endswith("]")
    result = researched(user, "deposit and rent in euros", max_chunks=1)
    assert (result.chunks_analyzed, len(result.sources)) == (1, 1)
    assert result.left_out >= 1


class TestMemory:
    @pytest.fixture
    def conversation(self, user, lease):
        conversation = uuid.uuid4()
        researched(user, "How much is the deposit?", conversation_id=conversation)
        return conversation

    def test_a_follow_up_reads_on(self, user, conversation):
        result = researched(user, "Tell me more about that", conversation_id=conversation)
        assert set(titles_of(result.cited)) == {"Lease"}
        assert "Cats" in result.summary

    def test_it_belongs_to_one_user_and_one_conversation(self, user, other_user, conversation):
        assert len(memory.recall(user.pk, conversation)) == 1
        assert memory.recall(other_user.pk, conversation) == []
        assert not researched(user, "Tell me more about that", conversation_id=uuid.uuid4()).found

    def test_it_goes_when_a_source_changes(self, lease, conversation):
        pending_replacement(lease, LEASE.replace("800", "950"))
        assert not ResearchTurn.objects.exists()

    def test_it_goes_when_a_source_is_deleted(self, user, lease, conversation):
        delete_document(user_id=user.pk, document_id=lease.pk)
        assert not ResearchTurn.objects.exists()

    def test_it_goes_with_its_conversation(self, user, other_user, conversation):
        memory.forget_conversation(other_user.pk, conversation)
        assert memory.export(user.pk)[0]["question"] == "How much is the deposit?"
        memory.forget_conversation(user.pk, conversation)
        assert memory.export(user.pk) == []


def _unit(vector):
    return vector / np.linalg.norm(vector)

import pytest

from tests.chat.support import DEPOSIT, GENERAL, ask
from tests.vault.factories import pending_replacement


def put(api, question=GENERAL, **fields):
    return api.post("/api/v1/cache/entries", {"question": question, "answer": "Mine.", **fields})


def hit(api, question=GENERAL, **fields):
    return api.post("/api/v1/cache/lookup", {"question": question, **fields}).json()["hit"]


def test_an_entry_serves_its_owner_alone_and_a_miss_generates_nothing(api, other_api, model):
    assert put(api).json() == {"stored": True}

    assert (hit(api)["answer"], hit(api)["tier"]) == ("Mine.", "exact")
    assert ask(api, GENERAL)["answer"] == "Mine."
    assert hit(other_api) is None
    assert hit(api, mode="council") is None
    assert model.requests == []


def test_a_rewording_hits_and_an_opposite_misses(api):
    put(api, "How can I export my notes?")
    put(api, "How do I lock a shared folder?")

    assert hit(api, "How do I export my notes?")["tier"] == "similar"
    assert hit(api, "How do I unlock a shared folder?") is None


@pytest.mark.parametrize(("max_age", "is_hit"), [(0, False), (3600, True), (None, True)])
def test_a_max_age_of_zero_is_honoured(api, max_age, is_hit):
    put(api)

    assert (hit(api, max_age=max_age) is not None) is is_hit


def test_a_time_relative_entry_is_refused_with_the_reason(api):
    result = put(api, "What is the exchange rate today?").json()

    assert result["stored"] is False
    assert "time" in result["reason"]


def test_an_entry_follows_its_source_which_must_be_the_callers(api, other_api, lease):
    assert put(other_api, DEPOSIT, source_document_ids=[lease.id]).status_code == 404
    put(api, DEPOSIT, source_document_ids=[lease.id])
    assert hit(api, DEPOSIT)

    pending_replacement(lease, "The deposit is 950 euros.")
    assert hit(api, DEPOSIT) is None

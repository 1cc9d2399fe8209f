"""Every mode against every tier, counting model calls and reads of document text."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.utils import timezone

from apps.encyclopedia import services as encyclopedia
from apps.encyclopedia.articles import Article
from tests.answercache.faq.factories import saved_entry
from tests.chat.support import DEPOSIT, ask, calls, searched, tier

MODES = ["quick", "thoughtful", "contemplate", "council"]
REWORDED = DEPOSIT.replace("for the flat", "for a flat")
TABLES_WITH_TEXT = ("vault_chunk", "vault_revision", "retrieval_")


def own_entry(api, question=DEPOSIT, mode="council", **fields):
    body = {"question": question, "answer": "Own.", "mode": mode, **fields}
    assert api.post("/api/v1/cache/entries", body).json()["stored"]


def article(answer, *, publish):
    by_staff = {"author_id": None, "now": timezone.now()}
    entry = encyclopedia.write_entry(article=Article(DEPOSIT, answer), publish=publish, **by_staff)
    if not publish:
        encyclopedia.share(entry_id=entry.pk, **by_staff)


ARRANGE = {
    "nothing": lambda api, lease: None,
    "global": lambda api, lease: saved_entry(DEPOSIT, "Global."),
    "similar global": lambda api, lease: saved_entry(REWORDED, "Global."),
    "canonical": lambda api, lease: article("Canonical.", publish=True),
    "own": lambda api, lease: own_entry(api, source_document_ids=[lease.id]),
    "similar own": lambda api, lease: own_entry(api, REWORDED, source_document_ids=[lease.id]),
    "own, from quick": lambda api, lease: own_entry(api, mode="quick"),
    "own, vault unread": lambda api, lease: own_entry(api),
    "shared draft": lambda api, lease: article("Draft.", publish=False),
}

# (tier, model calls, reads the vault). Reading costs one call: the scripted agent uses no tool.
QUICK, THOUGHTFUL = ("computed", 1, False), ("computed", 1, False)
CONTEMPLATE, COUNCIL = ("computed", 1 + 3, True), ("computed", 1 + 4, True)
EXACT, CANONICAL, SIMILAR, DRAFT = (
    (name, 0, False) for name in ("exact", "canonical", "similar", "draft")
)
EXPECTED = {
    "nothing": [QUICK, THOUGHTFUL, CONTEMPLATE, COUNCIL],
    "global": [EXACT, EXACT, EXACT, EXACT],
    "similar global": [SIMILAR, SIMILAR, SIMILAR, COUNCIL],
    "canonical": [CANONICAL, CANONICAL, CANONICAL, CANONICAL],
    "own": [EXACT, EXACT, EXACT, EXACT],
    "similar own": [SIMILAR, SIMILAR, SIMILAR, SIMILAR],
    "own, from quick": [EXACT, THOUGHTFUL, CONTEMPLATE, COUNCIL],
    "own, vault unread": [EXACT, EXACT, CONTEMPLATE, COUNCIL],
    "shared draft": [DRAFT, DRAFT, CONTEMPLATE, COUNCIL],
}


@contextmanager
def reads_of_text():
    statements = []

    def watch(execute, sql, params, many, context):
        if any(table in sql for table in TABLES_WITH_TEXT):
            statements.append(sql)
        return execute(sql, params, many, context)

    with connection.execute_wrapper(watch):
        yield statements


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("known", ARRANGE)
def test_the_tier_the_calls_and_the_reads(api, assistant, lease, known, mode):
    ARRANGE[known](api, lease)
    with reads_of_text() as reads:
        answer = ask(api, DEPOSIT, mode=mode)

    assert (tier(answer), calls(answer), bool(reads)) == EXPECTED[known][MODES.index(mode)]
    assert calls(answer) == len(assistant.requests)
    assert searched(answer) is bool(reads) is any("800" in a.text for a in assistant.requests)
    assert answer["metadata"]["needs_review"] is (tier(answer) == "draft")
    is_unread = mode != "quick" and not reads and known not in ("own", "similar own")
    assert bool(answer["offer"]) is is_unread


def test_the_order_of_the_tiers_is_a_setting_that_both_routes_follow(api, settings):
    def tiers():
        hit = api.post("/api/v1/cache/lookup", {"question": DEPOSIT}).json()["hit"]
        return {tier(ask(api, DEPOSIT)), hit["tier"] if hit else "computed"}

    article("Canonical.", publish=True)
    saved_entry(REWORDED, "Global.")
    assert tiers() == {"canonical"}

    settings.PRIORITY_SIMILAR = 0.99
    assert tiers() == {"similar"}

    settings.PRIORITY_FALLBACK = 0.995
    assert tiers() == {"computed"}


@pytest.mark.parametrize("correction", ["global", "canonical"])
@pytest.mark.parametrize("cached", [DEPOSIT, REWORDED])
def test_a_staff_correction_wins_at_once(api, cached, correction):
    own_entry(api, cached)
    ARRANGE[correction](api, None)

    assert ask(api, cached)["answer"] == f"{correction.capitalize()}."


@pytest.mark.parametrize("curated", ["global", "canonical"])
def test_curated_answers_give_way_to_chosen_documents(api, lease, curated):
    ARRANGE[curated](api, lease)

    assert "800" in ask(api, DEPOSIT, document_ids=[lease.id])["answer"]


@pytest.mark.parametrize("curated", ["global", "canonical"])
def test_calling_a_curated_answer_wrong_hides_it_from_that_user_alone(api, other_api, curated):
    ARRANGE[curated](api, None)
    api.post(f"/api/v1/answers/{ask(api, DEPOSIT)['id']}/feedback", {"verdict": "wrong"})

    assert tier(ask(api, DEPOSIT)) == "computed"
    assert ask(other_api, DEPOSIT)["metadata"]["curated"]

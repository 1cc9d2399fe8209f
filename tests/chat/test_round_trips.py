"""An exact hit authenticates, reads once and writes once, and gives what separate reads would."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.accounts import keys
from apps.answercache.lookup import candidates
from apps.answercache.models import AnswerCache
from apps.chat.models import Turn
from apps.chat.outset import read_outset
from apps.chat.request import AskRequest
from apps.chat.stages.understand import as_asked
from apps.core import sql
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import declined_documents
from apps.vault.libraries.access import readable_by
from tests.answercache.faq.factories import saved_entry
from tests.chat.support import DEPOSIT, GENERAL, LEASE, FaithfulModel, accept, ask, reply, tier
from tests.conftest import client_for
from tests.gateway.support import URL, body
from tests.support.live import eventually
from tests.vault.factories import indexed_document, library_of, pending_replacement


@pytest.fixture(autouse=True)
def lease(user, model):
    model.handler = FaithfulModel()
    library_of(Returns="You can return a kettle within 30 days of delivery.")
    return indexed_document(user, "Lease", LEASE)


def statements(action):
    with CaptureQueriesContext(connection) as captured:
        result = action()
    return len(captured), result


def store(api, question, **fields):
    entry = {"question": question, "answer": f"Stored with {fields}.", **fields}
    assert api.post("/api/v1/cache/entries", entry).json()["stored"]


def test_a_hit_with_a_vault_a_library_and_an_offer_takes_three_statements(api):
    ask(api, DEPOSIT)
    count, answer = statements(lambda: ask(api, DEPOSIT))
    assert (count, tier(answer)) == (3, "exact")
    assert AnswerCache.objects.get().hit_count == 1
    assert "800 euros" in accept(api, answer)["answer"]


def test_so_does_an_faq_hit_through_the_gateway(api):
    saved_entry(GENERAL, "Scattering.")
    api.post(URL, body(GENERAL))
    count, response = statements(lambda: api.post(URL, body(GENERAL)))
    assert (count, response.json()["choices"][0]["message"]["content"]) == (3, "Scattering.")


def test_the_one_read_gives_what_each_part_gives_alone(api, other_api, user, lease):
    offer = ask(api, DEPOSIT)["offer"]
    api.post(f"/api/v1/offers/{offer['id']}/decline")
    pending_replacement(lease, "The deposit is 900 euros.")
    now = timezone.now()
    outset = read_outset(AskRequest(user=user, message=GENERAL), now)
    assert outset.versions == read_versions(user.pk)
    assert outset.libraries == readable_by(user.pk)
    assert outset.libraries
    assert outset.declined == declined_documents(user.pk, now) == {lease.pk: True}
    assert (outset.documents_indexing, outset.same_wording) == (1, [])


@pytest.mark.parametrize("domains", [["", "law"], [f"field {number}" for number in range(9)]])
def test_it_finds_the_entries_of_this_user_mode_and_context_alone(api, other_api, user, domains):
    for domain, mode in zip(domains, ["thoughtful", "quick"] * 5, strict=False):
        store(api, GENERAL, domain=domain, mode=mode)
        store(other_api, GENERAL, domain=domain, mode="council")
    found = []
    for domain, mode in product([*domains, "unused"], Mode):
        asked = as_asked(AskRequest(user=user, message=GENERAL, domain=domain, mode=mode))
        among = candidates.by_hash_among(asked.key, asked.outset.same_wording)
        assert among == candidates.by_hash(asked.key)
        found += among
    assert len({each.entry.id for each in found}) == len(domains)


def test_a_hit_on_a_locked_entry_is_saved_at_once_and_counted_later(api, user):
    store(api, GENERAL)
    ask(api, GENERAL)

    def hit():
        with closing(connection):
            return ask(client_for(user), GENERAL)

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        AnswerCache.objects.select_for_update().get()
        answer = pool.submit(hit)
        eventually(lambda: sql.rows("SELECT FROM pg_locks WHERE NOT granted"))
        assert Turn.objects.count() == 2
    assert tier(answer.result()) == "exact"
    assert AnswerCache.objects.get().hit_count == 2


def test_a_hit_in_a_conversation_is_counted_too(api):
    entry = saved_entry(GENERAL, "Scattering.")
    assert tier(reply(api, ask(api, "Who wrote Emma?"), GENERAL)) == "exact"
    assert AnswerCache.objects.get(pk=entry.pk).hit_count == 1


def test_a_services_user_costs_one_more_statement(api, user):
    saved_entry(GENERAL, "Scattering.")
    key = keys.create_key(user=user, is_service=True)
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {key}", HTTP_X_ON_BEHALF_OF="ada")
    ask(api, GENERAL)
    assert statements(lambda: ask(api, GENERAL))[0] == 4

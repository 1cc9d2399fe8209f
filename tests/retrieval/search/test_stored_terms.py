from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from apps.inventory.models import DocumentInventory
from apps.providers.query import Query
from apps.retrieval.models import PostingList, TermIndex
from apps.retrieval.search.hybrid import search
from apps.vault import services
from tests.vault.factories import indexed_document

MIGRATION = "0002_small_figures"
DOSE = "The dose is 10⁴ units."


def found(user, text):
    return {it.title for it in search(user_id=user.pk, query=Query(text), limit=5, method="text")}


def test_figures_that_were_indexed_as_one_are_parted_on_upgrade(user, other_user):
    dose = indexed_document(user, "Dose", DOSE.replace("⁴", "4"))
    dose.chunks.update(text=DOSE)
    room = indexed_document(user, "Room", "Room 104 has the units.")
    fresh = indexed_document(other_user, "Dose", DOSE)

    state = MigrationLoader(connection).project_state(("retrieval", MIGRATION))
    import_module(f"apps.retrieval.migrations.{MIGRATION}").renew_terms(state.apps, None)

    assert (found(user, "10⁴"), found(user, "104")) == ({"Dose"}, {"Room"})
    assert found(user, "units") == {"Dose", "Room"}
    facets = DocumentInventory.objects.values_list("facet_sizes", "key_terms")
    assert facets.get(document=dose) == facets.get(document=fresh)
    for document in (dose, room):
        services.delete_document(user_id=user.pk, document_id=document.pk)
    assert not PostingList.objects.filter(user=user).exists()
    assert TermIndex.objects.get(user=user).term_count == 0

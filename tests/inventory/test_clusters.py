from datetime import timedelta

import numpy as np
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.core.signals import export_requested
from apps.core.vectors import unit
from apps.core.versions import read_versions
from apps.inventory import clusters, tasks
from apps.inventory.clusters import group
from apps.inventory.models import TopicCluster
from apps.inventory.overview import overview
from apps.vault.services import delete_document
from tests.inventory.factories import BREAD, LEASE, lease_of, small_vault
from tests.vault.factories import indexed_document, replace_text


def topics(api):
    return api.get("/api/v1/clusters").json()["results"]


def test_documents_on_one_subject_share_a_named_cluster(user, api, other_api):
    lease, *_ = small_vault(user)
    garage = indexed_document(
        user, "Garage", "The rent is 90 euros a month, the deposit 200 euros."
    )

    largest, *others = topics(api)

    assert largest["document_ids"] == [str(lease.id), str(garage.id)]
    assert "euros" in largest["name"].lower()
    assert [topic["document_count"] for topic in others] == [1, 1]
    assert topics(other_api) == []


def test_the_overview_names_only_topics_that_several_documents_share(user):
    for name in ("Alder", "Birch", "Cedar"):
        indexed_document(user, name, f"Beekeeping at {name}. Beekeeping takes patience.")

    summary = overview(user_id=user.pk, versions=read_versions(user.pk))

    assert summary.document_count == 3
    assert "beekeeping" in summary.topics
    assert not any("alder" in topic for topic in summary.topics)


def test_clusters_can_be_paged(user, api):
    small_vault(user)

    first = api.get("/api/v1/clusters?limit=2").json()

    assert first["results"] + api.get(first["next"]).json()["results"] == topics(api)


def test_a_removed_or_replaced_text_leaves_nothing_behind(user, api):
    secret = indexed_document(user, "Zanzibar", f"{LEASE} Zanzibar rent, Zanzibar deposit.")
    lease = lease_of(user)
    assert TopicCluster.objects.update(name="Zanzibar") == 1

    delete_document(user_id=user.pk, document_id=secret.id)
    exported = str(export_requested.send(None, user_id=user.pk)).lower()
    assert "quince" in exported
    assert "zanzibar" not in exported

    replace_text(lease, BREAD)
    [cluster] = TopicCluster.objects.all()
    assert "euros" not in cluster.name.lower()


def test_the_number_of_clusters_is_capped(user, api, settings):
    settings.MAX_CLUSTERS = 2
    small_vault(user)

    assert [topic["document_count"] for topic in topics(api)] == [2, 1]


def test_growth_brings_a_rebuild_once_the_import_has_settled(user, other_user, api, settings):
    settings.RECLUSTER_AFTER_DOCUMENTS = 3
    small_vault(user), lease_of(other_user)
    now = timezone.now()
    assert clusters.users_due_a_rebuild(now) == []
    assert clusters.users_due_a_rebuild(now + timedelta(minutes=1)) == [user.pk]

    settings.RECLUSTER_QUIET_SECONDS = 0
    before = topics(api)
    tasks.maintain()
    after = topics(api)
    tasks.maintain()

    assert {topic["id"] for topic in before}.isdisjoint(topic["id"] for topic in after)
    assert {topic["name"] for topic in before} == {topic["name"] for topic in after}
    assert topics(api) == after


def test_clusters_are_rebuilt_monthly(user, django_assert_num_queries):
    lease_of(user)
    later = timezone.now() + timedelta(days=31)
    with django_assert_num_queries(2):
        tasks.maintain()

    assert clusters.users_due_a_rebuild(later) == [user.pk]
    clusters.rebuild(user_id=user.pk, now=later)
    assert clusters.users_due_a_rebuild(later) == []


def test_a_rebuild_never_brings_back_a_document_deleted_meanwhile(user, api, monkeypatch):
    lease, *_ = small_vault(user)

    def group_during_a_deletion(*args, **kwargs):
        delete_document(user_id=user.pk, document_id=lease.id)
        return group(*args, **kwargs)

    monkeypatch.setattr(clusters, "group", group_during_a_deletion)
    clusters.rebuild(user_id=user.pk, now=timezone.now())

    assert TopicCluster.objects.count() == len(topics(api)) == 2


@given(st.integers(1, 60), st.integers(1, 8), st.floats(-1, 1))
def test_grouping_places_every_vector_once(count, limit, similarity):
    vectors = unit(np.random.default_rng(count).normal(size=(count, 6)))

    groups = group(vectors, similarity=similarity, limit=limit)

    assert len(groups) <= limit
    assert sorted(np.concatenate(groups)) == list(range(count))

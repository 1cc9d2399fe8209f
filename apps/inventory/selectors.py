from collections.abc import Mapping
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, QuerySet

from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.models import DocumentInventory, TopicCluster

_SCAN_DATA = ("cluster_centroid", "facet_vectors", "facet_sizes", "key_terms")


def inventory_of(user_id: int) -> QuerySet[DocumentInventory]:
    rows = DocumentInventory.objects.filter(user_id=user_id)
    return rows.select_related("document").defer(*_SCAN_DATA)


def clusters_of(user_id: int) -> QuerySet[TopicCluster]:
    clusters = TopicCluster.objects.filter(user_id=user_id).defer("centroid")
    return clusters.annotate(
        document_count=Count("inventories"),
        document_ids=ArrayAgg("inventories__document_id", order_by="inventories__id"),
    ).filter(document_count__gt=0)


def still_held(user_id: int, scores: Mapping[UUID, float]) -> list[RelevantDocument]:
    """Those of the scored documents that have not been deleted, in the order given."""
    rows = DocumentInventory.objects.filter(user_id=user_id, document_id__in=scores)
    cards = rows.values_list("document_id", "title", "topic_tags", "uploaded_at", "path")
    held = {
        id_: RelevantDocument(id_, title, tags, uploaded_at, scores[id_], path=path)
        for id_, title, tags, uploaded_at, path in cards
    }
    return [held[id_] for id_ in scores if id_ in held]

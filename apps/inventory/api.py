"""The routes that list a vault's summaries and topics."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from apps.accounts.authentication import user_id_of
from apps.core.api.pagination import NewestFirst
from apps.inventory import selectors
from apps.inventory.models import DocumentInventory, SummarySource, TopicCluster


class InventorySerializer(serializers.Serializer[Any]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    file_name = serializers.CharField()
    path = serializers.CharField(allow_blank=True)
    file_type = serializers.CharField()
    summary = serializers.SerializerMethodField(help_text="Empty while a replacement is waiting.")
    summary_source = serializers.ChoiceField(SummarySource.choices)
    tags = serializers.ListField(source="topic_tags", child=serializers.CharField())
    cluster_id = serializers.UUIDField(source="topic_cluster_id", allow_null=True)
    uploaded_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def get_summary(self, row: DocumentInventory) -> str:
        return row.auto_summary if row.document.searchable else ""


class ClusterSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    document_count = serializers.IntegerField()
    document_ids = serializers.ListField(child=serializers.UUIDField())
    created_at = serializers.DateTimeField()


class LatestIndexedFirst(NewestFirst):
    ordering = "-id"


class LargestFirst(NewestFirst):
    ordering = ("-document_count", "id")


class InventoryView(ListAPIView[DocumentInventory]):
    """The summary and tags of each indexed document."""

    serializer_class = InventorySerializer
    pagination_class = LatestIndexedFirst

    def get_queryset(self) -> QuerySet[DocumentInventory]:
        return selectors.inventory_of(user_id_of(self.request))


class ClustersView(ListAPIView[TopicCluster]):
    """The vault's named topics, largest first."""

    serializer_class = ClusterSerializer
    pagination_class = LargestFirst

    def get_queryset(self) -> QuerySet[TopicCluster]:
        return selectors.clusters_of(user_id_of(self.request))


def export(*, user_id: int, **_: Any) -> dict[str, Any]:
    return {
        "inventory": InventorySerializer(selectors.inventory_of(user_id), many=True).data,
        "clusters": ClusterSerializer(selectors.clusters_of(user_id), many=True).data,
    }


urlpatterns = [
    path("inventory", InventoryView.as_view()),
    path("clusters", ClustersView.as_view()),
]

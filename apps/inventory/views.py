from django.db.models import QuerySet
from rest_framework.generics import ListAPIView

from apps.accounts.authentication import user_id_of
from apps.core.api.pagination import NewestFirst
from apps.inventory import selectors
from apps.inventory.models import DocumentInventory, TopicCluster
from apps.inventory.serializers import ClusterSerializer, InventorySerializer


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

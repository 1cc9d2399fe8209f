from typing import Any

from rest_framework import serializers

from apps.inventory.models import DocumentInventory, SummarySource


class InventorySerializer(serializers.Serializer[Any]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    file_name = serializers.CharField()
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

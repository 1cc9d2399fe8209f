from typing import Any

from rest_framework import serializers

from apps.core.api.fields import DocumentIdsField, QuestionField
from apps.retrieval.research.inquiry import MAX_CHUNKS, MAX_RESPONSE_TOKENS
from apps.retrieval.types import Method


class SearchRequestSerializer(serializers.Serializer[Any]):
    query = QuestionField()
    limit = serializers.IntegerField(min_value=1, max_value=MAX_CHUNKS, default=10)
    method = serializers.ChoiceField([method.value for method in Method], default="hybrid")
    document_ids = DocumentIdsField()


class PassageSerializer(serializers.Serializer[Any]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField()
    score = serializers.FloatField()


class SearchResultsSerializer(serializers.Serializer[Any]):
    results = PassageSerializer(many=True)


class ResearchRequestSerializer(serializers.Serializer[Any]):
    query = QuestionField()
    document_ids = DocumentIdsField()
    max_chunks = serializers.IntegerField(
        min_value=1, max_value=MAX_CHUNKS, required=False, allow_null=True
    )
    max_response_tokens = serializers.IntegerField(
        min_value=10,
        default=MAX_RESPONSE_TOKENS,
        help_text=f"A summary never has more than {MAX_RESPONSE_TOKENS:,}, whatever is asked.",
    )


class ResearchSourceSerializer(PassageSerializer):
    number = serializers.IntegerField()
    cited = serializers.BooleanField()


class ResearchSerializer(serializers.Serializer[Any]):
    summary = serializers.CharField(help_text="Markers such as [1] point at sources.")
    sources = ResearchSourceSerializer(many=True, help_text="All that were consulted, cited first.")
    found = serializers.BooleanField()
    is_quoted = serializers.BooleanField(help_text="The summary is the documents' own sentences.")
    is_complete = serializers.BooleanField()
    stop_reason = serializers.CharField()
    confidence = serializers.FloatField()
    chunks_analyzed = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Relevant passages that did not fit the budget.")
    tokens_used = serializers.IntegerField()
    steps = serializers.IntegerField(help_text="Model calls or, with no model, searches.")

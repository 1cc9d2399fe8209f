"""The search and research routes."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import limits
from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.core.api.fields import ChoiceField, DocumentIdsField, QuestionField, validated
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval.research.inquiry import MAX_CHUNKS, MAX_RESPONSE_TOKENS, research
from apps.retrieval.search.hybrid import search
from apps.retrieval.types import Method
from apps.vault.libraries.access import Readable, readable_by
from apps.vault.selectors import require_documents

SOURCES = ("all", "vault", "libraries")


def _source_field(default: str) -> ChoiceField:
    return ChoiceField(SOURCES, default=default, help_text="Your vault, the libraries, or both.")


class SearchRequestSerializer(serializers.Serializer[Any]):
    query = QuestionField()
    limit = serializers.IntegerField(min_value=1, max_value=MAX_CHUNKS, default=10)
    method = serializers.ChoiceField([method.value for method in Method], default="hybrid")
    document_ids = DocumentIdsField()
    within = _source_field("vault")


class PassageSerializer(serializers.Serializer[Any]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    path = serializers.CharField()
    library = serializers.CharField(allow_blank=True, help_text="Empty for your own vault.")
    heading = serializers.CharField(allow_blank=True)
    page = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField()
    score = serializers.FloatField()


class SearchResultsSerializer(serializers.Serializer[Any]):
    results = PassageSerializer(many=True)


class ResearchRequestSerializer(serializers.Serializer[Any]):
    query = QuestionField()
    document_ids = DocumentIdsField()
    within = _source_field("all")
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


class SearchView(APIView):
    @extend_schema(
        operation_id="search",
        request=SearchRequestSerializer,
        responses=SearchResultsSerializer,
    )
    def post(self, request: Request) -> Response:
        """The passages of your documents, or of libraries, that best match a query, best first."""
        passages = search(**_arguments(user_of(request), request.data, SearchRequestSerializer))
        results = [passage.as_source(place, cited=False) for place, passage in enumerate(passages)]
        return Response(SearchResultsSerializer({"results": results}).data)


class ResearchView(APIView):
    @extend_schema(
        operation_id="research",
        request=ResearchRequestSerializer,
        responses=ResearchSerializer,
    )
    def post(self, request: Request) -> Response:
        """A cited summary of what your documents and libraries say on a question."""
        return Response(run_research(user_of(request), request.data))


def run_research(user: User, body: Any) -> dict[str, Any]:
    arguments, run = _arguments(user, body, ResearchRequestSerializer), Run()
    limits.check_token_budget(user.pk)
    try:
        result = research(run=run, **arguments)
    finally:
        limits.spend_tokens(user.pk, run.usage.tokens)
    return ResearchSerializer(result).data


def _arguments(user: User, body: Any, serializer: Any) -> dict[str, Any]:
    given = validated(serializer, body)
    within = given.pop("within")
    holder_ids = (Readable() if within == "vault" else readable_by(user.pk)).holder_ids
    require_documents(user.pk, given.get("document_ids") or (), holder_ids=holder_ids)
    scope = {"user_id": user.pk, "holder_ids": holder_ids, "include_vault": within != "libraries"}
    return {**given, **scope, "query": Query(given["query"])}


urlpatterns = [
    path("search", SearchView.as_view()),
    path("research", ResearchView.as_view()),
]

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import limits
from apps.accounts.authentication import user_of
from apps.accounts.models import User
from apps.core.api.fields import validated
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval import serializers
from apps.retrieval.research.inquiry import research
from apps.retrieval.search.hybrid import search
from apps.vault.selectors import require_documents


class SearchView(APIView):
    @extend_schema(
        operation_id="search",
        request=serializers.SearchRequestSerializer,
        responses=serializers.SearchResultsSerializer,
    )
    def post(self, request: Request) -> Response:
        """The passages of your documents that best match a query, best first."""
        passages = search(
            **_arguments(user_of(request), request.data, serializers.SearchRequestSerializer)
        )
        results = [passage.as_source(place, cited=False) for place, passage in enumerate(passages)]
        return Response(serializers.SearchResultsSerializer({"results": results}).data)


class ResearchView(APIView):
    @extend_schema(
        operation_id="research",
        request=serializers.ResearchRequestSerializer,
        responses=serializers.ResearchSerializer,
    )
    def post(self, request: Request) -> Response:
        """A cited summary of what your documents say on a question."""
        return Response(run_research(user_of(request), request.data))


def run_research(user: User, body: Any) -> dict[str, Any]:
    arguments, run = _arguments(user, body, serializers.ResearchRequestSerializer), Run()
    limits.check_token_budget(user.pk)
    try:
        result = research(run=run, **arguments)
    finally:
        limits.spend_tokens(user.pk, run.usage.tokens)
    return serializers.ResearchSerializer(result).data


def _arguments(user: User, body: Any, serializer: Any) -> dict[str, Any]:
    given = validated(serializer, body)
    require_documents(user.pk, given.get("document_ids") or ())
    return {**given, "user_id": user.pk, "query": Query(given["query"])}

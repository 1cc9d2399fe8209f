from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import limits
from apps.core.api import user_id_of, validated
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval import serializers
from apps.retrieval.research import research
from apps.retrieval.search import search
from apps.vault.selectors import require_documents


class SearchView(APIView):
    @extend_schema(
        operation_id="search",
        request=serializers.SearchRequestSerializer,
        responses=serializers.SearchResultsSerializer,
    )
    def post(self, request: Request) -> Response:
        """The passages of your documents that best match a query, best first."""
        passages = search(**_arguments(request, serializers.SearchRequestSerializer))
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
        arguments, run = _arguments(request, serializers.ResearchRequestSerializer), Run()
        limits.check_token_budget(user_id_of(request))
        try:
            result = research(run=run, **arguments)
        finally:
            limits.spend_tokens(user_id_of(request), run.usage.tokens)
        return Response(serializers.ResearchSerializer(result).data)


def _arguments(request: Request, serializer: Any) -> dict[str, Any]:
    given, user_id = validated(serializer, request.data), user_id_of(request)
    require_documents(user_id, given.get("document_ids") or ())
    return {**given, "user_id": user_id, "query": Query(given["query"])}

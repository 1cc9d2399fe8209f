from django.urls import path

from apps.gateway.agents.views import McpView
from apps.gateway.completions.views import ChatCompletionsView, ModelsView
from apps.gateway.responses.views import ResponsesView

urlpatterns = [
    path("v1/chat/completions", ChatCompletionsView.as_view()),
    path("v1/responses", ResponsesView.as_view()),
    path("v1/models", ModelsView.as_view()),
    path("v1/models/<str:name>", ModelsView.as_view()),
    # Another vendor's name for a model may hold a slash.
    path("v1/models/<path:name>", ModelsView.as_view()),
    path("mcp", McpView.as_view()),
]

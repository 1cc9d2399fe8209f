from secrets import compare_digest

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.core.api.error_responses import json_error
from apps.core.errors import Forbidden
from apps.runtime import workers
from apps.runtime.monitoring import metrics
from apps.runtime.monitoring.health import check_health


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    state = check_health()
    status = 200 if state.can_answer else 503
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        return render(request, "runtime/health.html", {"health": state}, status=status)
    components = {
        name: {"ok": problem is None, "problem": problem}
        for name, problem in state.problems.items()
    }
    return JsonResponse({"status": state.status, "components": components}, status=status)


@require_safe
@never_cache
def prometheus_metrics(request: HttpRequest) -> HttpResponse:
    if not (_has_metrics_token(request) or request.user.is_staff):
        refusal = Forbidden("Sign in as staff, or send DEPTHAWARE_METRICS_TOKEN as a bearer token.")
        return json_error(refusal)
    text = metrics.exposition(
        is_up={name: problem is None for name, problem in check_health().problems.items()},
        waiting={queue: workers.waiting_tasks(queue) for queue in workers.QUEUES},
    )
    return HttpResponse(text, content_type="text/plain; version=0.0.4; charset=utf-8")


def _has_metrics_token(request: HttpRequest) -> bool:
    token, sent = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    return bool(token) and compare_digest(sent.encode(), f"Bearer {token}".encode())


urlpatterns = [
    path("healthz", health, name="health"),
    path("metrics", prometheus_metrics, name="metrics"),
]

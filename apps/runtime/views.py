from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.core.errors import Forbidden
from apps.runtime import metrics, workers
from apps.runtime.health import check_health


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
        return JsonResponse({"error": refusal.as_dict()}, status=refusal.status)
    text = metrics.exposition(
        is_up={name: problem is None for name, problem in check_health().problems.items()},
        waiting={queue: workers.waiting_tasks(queue) for queue in workers.QUEUES},
    )
    return HttpResponse(text, content_type="text/plain; version=0.0.4; charset=utf-8")


def _has_metrics_token(request: HttpRequest) -> bool:
    token, sent = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    return bool(token) and constant_time_compare(sent, f"Bearer {token}")

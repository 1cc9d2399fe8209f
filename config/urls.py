from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

_OTHER_API_APPS = [
    *("vault", "vault.libraries", "inventory", "escalation", "retrieval", "encyclopedia", "console")
]

# Tried in order, so the routes that take questions come first.
urlpatterns = [
    path("api/v1/", include("apps.chat.api.urls")),
    path("", include("apps.gateway.urls")),
    *(path("api/v1/", include(f"apps.{app}.api")) for app in _OTHER_API_APPS),
    path("api/v1/", include("apps.accounts.api")),
    path("api/v1/", include("apps.widget.api")),
    path("", include("apps.widget.assets")),
    path("", include("apps.chat.page")),
    path("", include("apps.runtime.monitoring.views")),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("admin/", admin.site.urls),
]

handler400 = "apps.core.api.error_responses.bad_request"
handler404 = "apps.core.api.error_responses.not_found"
handler500 = "apps.core.api.error_responses.server_error"

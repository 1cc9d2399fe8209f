from django.urls import path

from apps.runtime.monitoring import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("metrics", views.prometheus_metrics, name="metrics"),
]

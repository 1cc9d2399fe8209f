from django.urls import path

from apps.console.views import SeedCacheView

urlpatterns = [path("admin/seed-cache", SeedCacheView.as_view())]

from django.urls import path

from apps.vault import views

urlpatterns = [
    path("documents", views.DocumentsView.as_view(), name="documents"),
    path("documents/<uuid:document_id>", views.DocumentView.as_view(), name="document"),
    path("documents/<uuid:document_id>/text", views.TextView.as_view()),
    path("documents/<uuid:document_id>/retry", views.RetryView.as_view()),
    path("documents/<uuid:document_id>/download", views.DownloadView.as_view()),
]

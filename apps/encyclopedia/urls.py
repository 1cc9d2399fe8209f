from django.urls import path

from apps.encyclopedia import views

urlpatterns = [
    path("encyclopedia", views.EntryList.as_view()),
    path("encyclopedia/<uuid:entry_id>", views.EntryDetail.as_view()),
    path("encyclopedia/<uuid:entry_id>/history", views.EntryHistory.as_view()),
    path("encyclopedia/<uuid:entry_id>/share", views.EntryShare.as_view()),
]

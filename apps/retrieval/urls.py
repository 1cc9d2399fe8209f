from django.urls import path

from apps.retrieval import views

urlpatterns = [
    path("search", views.SearchView.as_view()),
    path("research", views.ResearchView.as_view()),
]

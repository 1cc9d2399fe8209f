from django.urls import path

from apps.escalation import views

urlpatterns = [path("awareness", views.AwarenessView.as_view())]

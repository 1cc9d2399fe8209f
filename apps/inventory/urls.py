from django.urls import path

from apps.inventory import views

urlpatterns = [
    path("inventory", views.InventoryView.as_view()),
    path("clusters", views.ClustersView.as_view()),
]

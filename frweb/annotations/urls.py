from django.urls import path

from frweb.annotations import views

urlpatterns = [
    path("faces/<uuid:pk>/annotate/", views.annotator_page, name="annotator"),
]

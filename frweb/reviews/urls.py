from django.urls import path

from frweb.reviews import views

urlpatterns = [
    path("cases/<uuid:pk>/tasks/", views.case_tasks, name="case-tasks"),
]

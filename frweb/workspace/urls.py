from django.urls import path

from frweb.workspace import api, views

urlpatterns = [
    path("", views.home, name="home"),
    path("cases/<uuid:pk>/", views.case_page, name="case"),
    path("cases/<uuid:pk>/settings/", views.settings_page, name="case-settings"),
    path("api/cases/sample/", api.SampleCase.as_view(), name="api-sample-case"),
]

from django.urls import path

from frweb.evidence import api

urlpatterns = [
    path("api/cases/<uuid:pk>/exhibits/", api.ExhibitList.as_view(), name="api-exhibits"),
    path("api/exhibits/<uuid:pk>/", api.ExhibitDetail.as_view(), name="api-exhibit"),
    path("api/exhibits/<uuid:pk>/retry/", api.ExhibitRetry.as_view(), name="api-exhibit-retry"),
    path("api/exhibits/<uuid:pk>/original/", api.Original.as_view(), name="api-original"),
    path("api/exhibits/<uuid:pk>/preview/", api.Preview.as_view(), name="api-preview"),
    path("api/faces/<uuid:pk>/crop/", api.Crop.as_view(), name="api-crop"),
]

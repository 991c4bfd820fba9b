from django.urls import path

from frweb.sharing import api, views
from frweb.sharing.views import unlisted

urlpatterns = [
    path("cases/<uuid:pk>/links/", views.case_links, name="case-share-links"),
    path("api/cases/<uuid:pk>/share-links/", api.LinkList.as_view(), name="api-share-links"),
    path("api/recoveries/<uuid:pk>/share-links/", api.NewLink.as_view(), name="api-share"),
    path("api/share-links/<uuid:pk>/", api.LinkDetail.as_view(), name="api-share-link"),
    path("shared/<uuid:pk>/", unlisted(views.shared), name="shared"),
    path("api/shared/<uuid:pk>/", unlisted(api.Admission.as_view()), name="api-shared"),
    path("api/shared/<uuid:pk>/<str:name>", unlisted(api.SharedFile.as_view()), name="api-shared-file"),
]

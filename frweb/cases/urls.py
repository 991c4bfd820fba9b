from django.urls import path

from frweb.cases import api

urlpatterns = [
    path("api/cases/", api.CaseList.as_view(), name="api-cases"),
    path("api/cases/<uuid:pk>/", api.CaseDetail.as_view(), name="api-case"),
    path("api/cases/<uuid:pk>/members/", api.MemberList.as_view(), name="api-members"),
    path("api/cases/<uuid:pk>/hold/", api.HoldPlacing.as_view(), name="api-case-hold"),
    path("api/cases/<uuid:pk>/hold/lift/", api.HoldLifting.as_view(), name="api-case-hold-lift"),
    path("api/members/<uuid:pk>/", api.MemberDetail.as_view(), name="api-member"),
]

from django.urls import path

from frweb.operations.erasure import api, views

urlpatterns = [
    path("cases/<uuid:pk>/erase/", views.case_page, name="erase-case"),
    path("faces/<uuid:pk>/erase/", views.face_page, name="erase-face"),
    path("galleries/people/<uuid:pk>/erase/", views.enrolled_page, name="erase-enrolled"),
    path("retention/", views.retention_page, name="retention"),
    path("api/cases/<uuid:pk>/erasure/", api.CaseErasure.as_view(), name="api-case-erasure"),
    path("api/faces/<uuid:pk>/erasure/", api.FaceErasure.as_view(), name="api-face-erasure"),
    path("api/gallery-people/<uuid:pk>/erasure/", api.EnrolledErasure.as_view(), name="api-enrolled-erasure"),
    path("api/overdue/", api.OverdueList.as_view(), name="api-overdue"),
    path("api/overdue/<uuid:pk>/extension/", api.OverdueExtension.as_view(), name="api-overdue-extension"),
    path("api/overdue/<uuid:pk>/erasure/", api.OverdueErasure.as_view(), name="api-overdue-erasure"),
]

from django.urls import include, path

from frweb.examinations import api, views

urlpatterns = [
    path("cases/<uuid:pk>/examinations/", views.examinations_tab, name="case-examinations"),
    path("cases/<uuid:pk>/examinations/new/", views.choose_faces, name="new-examination"),
    path("examinations/<uuid:pk>/", views.examination_page, name="examination"),
    path("verifications/", views.verifications_page, name="verifications"),
    path("verifications/<uuid:pk>/", views.verification_page, name="verification"),
    path("api/cases/<uuid:pk>/examinations/", api.ExaminationList.as_view(), name="api-examinations"),
    path("api/examinations/<uuid:pk>/", api.ExaminationDetail.as_view(), name="api-examination"),
    path("api/examinations/<uuid:pk>/sign/", api.Signing.as_view(), name="api-sign-examination"),
    path("api/examinations/<uuid:pk>/abandon/", api.Abandoning.as_view(), name="api-abandon-examination"),
    path("api/examinations/<uuid:pk>/exposure/", api.Exposure.as_view(), name="api-exposure"),
    path("api/examinations/<uuid:pk>/verifications/", api.Assigning.as_view(), name="api-assign-verifier"),
    path("api/verifications/", api.VerificationList.as_view(), name="api-verifications"),
    path("api/verifications/<uuid:pk>/", api.VerificationDetail.as_view(), name="api-verification"),
    path(
        "api/verifications/<uuid:pk>/sign/", api.VerificationSigning.as_view(), name="api-sign-verification"
    ),
    path("api/verifications/<uuid:pk>/decline/", api.Declining.as_view(), name="api-decline-verification"),
    path(
        "api/verifications/<uuid:pk>/withdraw/", api.Withdrawing.as_view(), name="api-withdraw-verification"
    ),
    path("", include("frweb.examinations.bench.urls")),
]

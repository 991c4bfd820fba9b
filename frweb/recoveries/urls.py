from django.urls import path

from frweb.recoveries import api, views

urlpatterns = [
    path("recoveries/<uuid:pk>/", views.recovery_page, name="recovery"),
    path("api/cases/<uuid:pk>/recoveries/", api.RecoveryList.as_view(), name="api-recoveries"),
    path("api/faces/<uuid:pk>/recoveries/", api.RecoveryStart.as_view(), name="api-recover"),
    path("api/recoveries/<uuid:pk>/", api.RecoveryDetail.as_view(), name="api-recovery"),
    path("api/recoveries/<uuid:pk>/retry/", api.RecoveryRetry.as_view(), name="api-recovery-retry"),
    path("api/recoveries/<uuid:pk>/files/<str:name>", api.RecoveryFile.as_view(), name="api-recovery-file"),
]

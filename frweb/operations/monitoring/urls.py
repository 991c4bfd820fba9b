from django.urls import path

from frweb.operations.monitoring import api, views

urlpatterns = [
    path("workers/", views.workers_page, name="workers"),
    path("api/health/", api.Health.as_view(), name="api-health"),
    path("api/metrics/", api.Metrics.as_view(), name="api-metrics"),
    path("api/site-jobs/<uuid:pk>/cancel/", api.CancelJob.as_view(), name="api-site-job-cancel"),
]

from django.urls import path

from frweb.accounts import scopes
from frweb.workspace import api, log_api, log_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("cases/<uuid:pk>/", views.case_page, name="case"),
    path("cases/<uuid:pk>/settings/", views.settings_page, name="case-settings"),
    path("cases/<uuid:pk>/timeline/", log_views.timeline, name="case-timeline"),
    path("cases/<uuid:pk>/log/", log_views.case_log, name="case-log"),
    path("log/", log_views.site_log, name="site-log"),
    path("api/cases/sample/", api.SampleCase.as_view(), name="api-sample-case"),
    path("api/cases/<uuid:pk>/log/", log_api.LogList.as_view(), name="api-case-log"),
    path("api/cases/<uuid:pk>/log/check/", log_api.LogCheck.as_view(), name="api-case-log-check"),
    path("api/cases/<uuid:pk>/log/export/", log_api.LogExport.as_view(), name="api-case-log-export"),
    path("api/cases/<uuid:pk>/log/<int:number>/erase/", log_api.LogErasure.as_view(), name="api-log-erase"),
    path("api/log/", log_api.LogList.as_view(token_scopes=scopes.SITE), name="api-site-log"),
    path("api/log/check/", log_api.LogCheck.as_view(token_scopes=scopes.SITE), name="api-site-log-check"),
    path("api/log/export/", log_api.LogExport.as_view(token_scopes=scopes.SITE), name="api-site-log-export"),
]

from django.urls import path

from frweb.reviews import api, comment_api, exchange_api, views

urlpatterns = [
    path("tasks/", views.my_tasks, name="my-tasks"),
    path("cases/<uuid:pk>/tasks/", views.case_tasks, name="case-tasks"),
    path("faces/<uuid:pk>/team/", views.team_parts, name="team-parts"),
    path("imports/<uuid:pk>/", views.import_page, name="import"),
    path("api/tasks/", api.OwnTasks.as_view(), name="api-own-tasks"),
    path("api/tasks/<uuid:pk>/", api.TaskDetail.as_view(), name="api-task"),
    path("api/cases/<uuid:pk>/tasks/", api.CaseTasks.as_view(), name="api-tasks"),
    path("api/faces/<uuid:pk>/review/", api.Review.as_view(), name="api-review"),
    path("api/faces/<uuid:pk>/hand-in/", api.HandIn.as_view(), name="api-hand-in"),
    path("api/faces/<uuid:pk>/take-back/", api.TakeBack.as_view(), name="api-take-back"),
    path("api/faces/<uuid:pk>/approve/", api.Approve.as_view(), name="api-approve"),
    path("api/faces/<uuid:pk>/return/", api.Return.as_view(), name="api-return"),
    path("api/rounds/<uuid:pk>/", api.RoundDetail.as_view(), name="api-round"),
    path("api/rounds/<uuid:pk>/conclude/", api.Conclude.as_view(), name="api-conclude"),
    path("api/rounds/<uuid:pk>/cancel/", api.Cancel.as_view(), name="api-cancel-round"),
    path("api/faces/<uuid:pk>/comments/", comment_api.ThreadList.as_view(), name="api-comments"),
    path("api/comments/<uuid:pk>/replies/", comment_api.Replies.as_view(), name="api-replies"),
    path("api/comments/<uuid:pk>/resolution/", comment_api.Resolution.as_view(), name="api-resolution"),
    path(
        "api/faces/<uuid:pk>/export/<slug:kind>/", exchange_api.FaceExport.as_view(), name="api-face-export"
    ),
    path(
        "api/cases/<uuid:pk>/export/<slug:kind>/", exchange_api.CaseExport.as_view(), name="api-case-export"
    ),
    path("api/faces/<uuid:pk>/import/", exchange_api.FaceImport.as_view(), name="api-face-import"),
    path("api/cases/<uuid:pk>/imports/", exchange_api.CaseImport.as_view(), name="api-case-import"),
    path("api/imports/<uuid:pk>/", exchange_api.ImportDetail.as_view(), name="api-import"),
    path("api/imports/<uuid:pk>/cancel/", exchange_api.ImportCancel.as_view(), name="api-import-cancel"),
    path("api/imports/<uuid:pk>/retry/", exchange_api.ImportRetry.as_view(), name="api-import-retry"),
]

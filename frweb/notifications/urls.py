from django.urls import path

from frweb.notifications import api, views

urlpatterns = [
    path("notifications/", views.notifications_page, name="notifications"),
    path("notifications/<uuid:pk>/", views.follow, name="notification"),
    path("api/notifications/", api.NotificationList.as_view(), name="api-notifications"),
    path("api/notifications/unread/", api.Unread.as_view(), name="api-unread"),
    path("api/notifications/<uuid:pk>/", api.NotificationDetail.as_view(), name="api-notification"),
]

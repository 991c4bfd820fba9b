from django.urls import path

from frweb.standalone import views

urlpatterns = [
    path("", views.index, name="home"),
    path("<int:number>/", views.result_page, name="result"),
    path("<int:number>/<name>", views.result_file),
]

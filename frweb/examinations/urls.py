from django.urls import include, path

urlpatterns = [path("", include("frweb.examinations.bench.urls"))]

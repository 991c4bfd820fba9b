from django.urls import path

from frweb.standalone import bookmarks, views

urlpatterns = [
    path("", views.index, name="home"),
    path("<int:number>/", views.result_page, name="result"),
    path("<int:number>/beside/", views.pair_page, name="pair"),
    path("<int:number>/exports/<name>", views.export),
    *(path(f"<int:number>/{kind}/", views.add_kept, {"kind": kind}) for kind in bookmarks.KINDS),
    *(
        path(f"<int:number>/{kind}/<uuid:key>/", views.change_kept, {"kind": kind})
        for kind in bookmarks.KINDS
    ),
    path("<int:number>/<name>", views.result_file),
]

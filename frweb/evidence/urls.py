from django.urls import path

from frweb.evidence import views
from frweb.evidence.api import exhibits, faces, uploads, videos

urlpatterns = [
    path("exhibits/<uuid:pk>/", views.exhibit_page, name="exhibit"),
    path("api/cases/<uuid:pk>/exhibits/", exhibits.ExhibitList.as_view(), name="api-exhibits"),
    path("api/exhibits/<uuid:pk>/", exhibits.ExhibitDetail.as_view(), name="api-exhibit"),
    path("api/exhibits/<uuid:pk>/retry/", exhibits.ExhibitRetry.as_view(), name="api-exhibit-retry"),
    path("api/exhibits/<uuid:pk>/cancel/", exhibits.ExhibitCancel.as_view(), name="api-exhibit-cancel"),
    path("api/exhibits/<uuid:pk>/withdraw/", exhibits.Withdrawal.as_view(), name="api-withdraw"),
    path("api/exhibits/<uuid:pk>/correct/", exhibits.Correcting.as_view(), name="api-correct"),
    path("api/exhibits/<uuid:pk>/original/", exhibits.Original.as_view(), name="api-original"),
    path("api/exhibits/<uuid:pk>/corrected/", exhibits.Corrected.as_view(), name="api-corrected"),
    path("api/exhibits/<uuid:pk>/preview/", exhibits.Preview.as_view(), name="api-preview"),
    path("api/cases/<uuid:pk>/uploads/", uploads.UploadList.as_view(), name="api-uploads"),
    path("api/uploads/<uuid:pk>/", uploads.UploadDetail.as_view(), name="api-upload"),
    path("api/uploads/<uuid:pk>/finish/", uploads.UploadFinish.as_view(), name="api-upload-finish"),
    path("api/faces/<uuid:pk>/crop/", faces.Crop.as_view(), name="api-crop"),
    path("api/faces/<uuid:pk>/measure/", faces.Measuring.as_view(), name="api-measure"),
    path("api/faces/<uuid:pk>/separate/", faces.Separation.as_view(), name="api-separate"),
    path("api/cases/<uuid:pk>/persons/", faces.PersonList.as_view(), name="api-persons"),
    path("api/persons/<uuid:pk>/", faces.PersonDetail.as_view(), name="api-person"),
    path("api/exhibits/<uuid:pk>/frames/", videos.TakeFrames.as_view(), name="api-take-frames"),
    path("api/exhibits/<uuid:pk>/frames/<int:number>/", videos.FramePicture.as_view(), name="api-frame"),
    path(
        "api/exhibits/<uuid:pk>/frames/<int:number>/faces/",
        videos.FrameFaces.as_view(),
        name="api-frame-faces",
    ),
    path("api/exhibits/<uuid:pk>/tracks/", videos.StartTrack.as_view(), name="api-start-track"),
    path("api/tracks/<uuid:pk>/", videos.TrackDetail.as_view(), name="api-track"),
    path("api/tracks/<uuid:pk>/cancel/", videos.TrackCancel.as_view(), name="api-track-cancel"),
    path("api/tracks/<uuid:pk>/retry/", videos.TrackRetry.as_view(), name="api-track-retry"),
    path("api/tracks/<uuid:pk>/person/", videos.TrackPerson.as_view(), name="api-track-person"),
    path("api/tracks/<uuid:pk>/crops/<int:number>/", videos.TrackCrop.as_view(), name="api-track-crop"),
]

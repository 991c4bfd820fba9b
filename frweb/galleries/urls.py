from django.urls import path

from frweb.galleries import views
from frweb.galleries.api import enrolments, galleries, people

GALLERY, ENROLMENT = "api/galleries/<uuid:pk>/", "api/enrolments/<uuid:pk>/"
PHOTO, ITEM = "api/gallery-photos/<uuid:pk>/", "api/enrolment-items/<uuid:pk>/"

urlpatterns = [
    path("galleries/", views.gallery_list, name="galleries"),
    path("galleries/<uuid:pk>/", views.people, name="gallery"),
    path("galleries/<uuid:pk>/enrol/", views.enrol, name="gallery-enrol"),
    path("galleries/<uuid:pk>/enrolments/", views.enrolments, name="gallery-enrolments"),
    path("galleries/<uuid:pk>/settings/", views.settings_page, name="gallery-settings"),
    path("galleries/people/<uuid:pk>/", views.person_page, name="gallery-person"),
    path("galleries/enrolments/<uuid:pk>/", views.enrolment_page, name="enrolment"),
    path("api/galleries/", galleries.GalleryList.as_view(), name="api-galleries"),
    path("api/galleries/all/", galleries.Oversight.as_view(), name="api-all-galleries"),
    path(GALLERY, galleries.GalleryDetail.as_view(), name="api-gallery"),
    path(f"{GALLERY}renewal/", galleries.GalleryRenewal.as_view(), name="api-gallery-renewal"),
    path(f"{GALLERY}manager/", galleries.Appointment.as_view(), name="api-gallery-manager"),
    path(f"{GALLERY}access/", galleries.AccessList.as_view(), name="api-gallery-accesses"),
    path("api/gallery-access/<uuid:pk>/", galleries.AccessDetail.as_view(), name="api-gallery-access"),
    path(f"{GALLERY}people/", people.PersonList.as_view(), name="api-gallery-people"),
    path("api/gallery-people/<uuid:pk>/", people.PersonDetail.as_view(), name="api-gallery-person"),
    path(PHOTO, people.PhotoDetail.as_view(), name="api-gallery-photo"),
    path(f"{PHOTO}crop/", people.PhotoCrop.as_view(), name="api-gallery-photo-crop"),
    path(f"{PHOTO}preview/", people.PhotoPreview.as_view(), name="api-gallery-photo-preview"),
    path(f"{PHOTO}original/", people.PhotoOriginal.as_view(), name="api-gallery-photo-original"),
    path(f"{GALLERY}enrolments/", enrolments.EnrolmentList.as_view(), name="api-enrolments"),
    path(ENROLMENT, enrolments.EnrolmentDetail.as_view(), name="api-enrolment"),
    path(f"{ENROLMENT}files/", enrolments.Files.as_view(), name="api-enrolment-files"),
    path(f"{ENROLMENT}archive/", enrolments.Archive.as_view(), name="api-enrolment-archive"),
    path(f"{ENROLMENT}table/", enrolments.Table.as_view(), name="api-enrolment-table"),
    path(f"{ENROLMENT}names/", enrolments.Names.as_view(), name="api-enrolment-names"),
    path(f"{ENROLMENT}start/", enrolments.Start.as_view(), name="api-enrolment-start"),
    path(f"{ENROLMENT}cancel/", enrolments.Cancel.as_view(), name="api-enrolment-cancel"),
    path(f"{ENROLMENT}resume/", enrolments.Resume.as_view(), name="api-enrolment-resume"),
    path(f"{ENROLMENT}central-faces/", enrolments.CentralFaces.as_view(), name="api-enrolment-central-faces"),
    path(f"{ENROLMENT}items/", enrolments.ItemList.as_view(), name="api-enrolment-items"),
    path(f"{ENROLMENT}rejects/", enrolments.Rejects.as_view(), name="api-enrolment-rejects"),
    path(f"{ITEM}face/", enrolments.FaceChoice.as_view(), name="api-enrolment-item-face"),
    path(f"{ITEM}file/", enrolments.ItemFile.as_view(), name="api-enrolment-item-file"),
    path(f"{ITEM}preview/", enrolments.ItemPreview.as_view(), name="api-enrolment-item-preview"),
]

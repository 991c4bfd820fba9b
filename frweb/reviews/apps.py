from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "frweb.reviews"

    def ready(self) -> None:
        from frweb.annotations.services import after_shared_edit
        from frweb.reviews.services import note_edit

        after_shared_edit.append(note_edit)
